//! Finds the value at a path as a read of the entity would: through aliases, defaults and keys.

use std::sync::Arc;

use bumpalo::Bump;

use super::ResolvedPath;
use crate::design::{FieldRole, ItemKind};
use crate::expressions::DocumentPath;
use crate::mapping::{AnyCodec, EntityCodec, StoredEntity, StoredForm, order_sets_like};
use crate::value::{AttributesRef, CodecError, PathSegment, Value, ValueRef};

type Result<T> = std::result::Result<T, CodecError>;

/// One of the values on the way from an entity's field to the end of a path.
#[derive(Clone)]
pub(crate) struct Level {
    pub path: DocumentPath,
    pub form: StoredForm,
    pub codec: Arc<dyn AnyCodec>,
    /// Other spellings of the key, if the value is an entry of a map.
    pub(super) other_keys: Vec<String>,
    /// Whether the value is a document that is read through a conversion, which may change any of its fields.
    pub is_converted: bool,
}

/// A path that can be followed on the client.
#[derive(Clone)]
pub struct PathReader {
    /// The position of the entity's own field that the path starts at.
    pub(crate) root_field: usize,
    /// The values around the one at the end of the path, the outermost first.
    pub(crate) outer: Vec<Level>,
    pub(crate) last: Level,
    /// Whether the test is of the attribute itself, so that a value in a key does not count.
    pub(super) is_raw: bool,
    /// The entity's codec, if the entity is read through a conversion.
    pub(crate) entity_conversion: Option<EntityCodec>,
}

/// What is at the end of a path.
#[derive(Clone, Copy)]
pub(crate) enum Found<'a> {
    /// The path leads through `None`, to an element that is not there, or into an entity that does not exist.
    Nothing,
    /// A field or an element, with its stored value. A field without one may still read as its default.
    Stored(Option<ValueRef<'a>>),
}

impl Level {
    pub(super) fn new(at: ResolvedPath, codec: Arc<dyn AnyCodec>) -> Self {
        Self { path: at.path, form: at.form, codec, other_keys: at.other_keys, is_converted: false }
    }

    /// The step from the enclosing value to this one. A flattened field has none.
    fn segment(&self) -> Option<&PathSegment> {
        self.path.segments.last().filter(|_| !self.form.is_spread())
    }

    /// The paths under which the value may still be stored by an older name, or by another spelling of its key.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = DocumentPath> {
        let aliases = self.form.field.filter(|_| !self.form.is_spread()).map_or(&[][..], |field| field.aliases);
        let names = aliases.iter().copied().chain(self.other_keys.iter().map(String::as_str));
        names.map(|name| self.path.sibling(name))
    }

    pub(crate) fn reread(&self, value: &Value) -> Option<Value> {
        self.read_and_encode(Some(value))
    }

    /// What a write would store for the value that this one reads as. It is `None` if that is nothing, or an error.
    pub(crate) fn read_and_encode(&self, stored: Option<&Value>) -> Option<Value> {
        let arena = Bump::new();
        self.codec.reread(self.form, stored.map(|stored| stored.borrow(&arena))).ok()?
    }
}

impl PathReader {
    pub(super) fn new(
        at: ResolvedPath,
        codec: Arc<dyn AnyCodec>,
        outer: Vec<Level>,
        entity_conversion: Option<EntityCodec>,
    ) -> Self {
        Self { root_field: at.root_field, outer, last: Level::new(at, codec), is_raw: false, entity_conversion }
    }

    /// Whether the entity, or a document around the value, is read through a conversion. DynamoDB then knows nothing
    /// of what the value reads as.
    pub(crate) fn is_inside_conversion(&self) -> bool {
        !self.is_raw && (self.entity_conversion.is_some() || self.outer.iter().any(|level| level.is_converted))
    }

    /// The reader of any one element of the list or the set that this one reads.
    pub(super) fn of_element(&self, codec: Arc<dyn AnyCodec>) -> Self {
        let mut path = self.last.path.clone();
        path.segments.push(PathSegment::Index(0));
        let outer = self.levels().cloned().collect();
        let form = StoredForm::undeclared(self.last.form.model);
        Self { outer, last: Level { path, form, codec, other_keys: Vec::new(), is_converted: false }, ..*self }
    }

    pub(crate) fn levels(&self) -> impl DoubleEndedIterator<Item = &Level> {
        self.outer.iter().chain([&self.last])
    }

    /// The top-level attributes that the value can be in.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = DocumentPath> {
        let top = self.levels().find(|level| !level.form.is_spread());
        top.into_iter().flat_map(|level| level.aliases().chain([level.path.clone()]))
    }

    /// The value that a read of the entity has at this path, as a write would store it.
    pub(crate) fn value_in(&self, entity: StoredEntity<'_>) -> Result<Option<Value>> {
        let Found::Stored(stored) = self.find(entity)? else { return Ok(None) };
        // A value that is stored is taken as it is, so that it keeps what the design does not know.
        stored.map_or_else(|| self.last.codec.reread(self.last.form, None), |stored| Ok(Some(stored.copied())))
    }

    pub(super) fn find<'a>(&self, entity: StoredEntity<'a>) -> Result<Found<'a>> {
        let root = self.outer.first().unwrap_or(&self.last).form;
        let item = if let ItemKind::Chunk(chunk) = root.item() { entity.chunk(chunk) } else { Some(entity.head) };
        let value = match (root.field, self.converted_values(entity)) {
            (Some(field), Some(values)) if field.role != FieldRole::Flattened => values.field(field),
            (_, Some(values)) => Some(ValueRef::Map(values)),
            _ if root.is_spread() => item.map(ValueRef::Map),
            (Some(field), _) if self.is_raw => item.and_then(|item| item.field(field)),
            _ => entity.value(self.root_field)?,
        };
        self.find_from(0, value, &entity.buffers.arena)
    }

    /// The values of an entity after its conversion, if it has one and enough of it has been read.
    fn converted_values<'a>(&self, entity: StoredEntity<'a>) -> Option<AttributesRef<'a>> {
        let converted = self.entity_conversion.filter(|_| !self.is_raw)?.reread(&Value::Map(entity.values().ok()?))?;
        let converted = converted.with_ref(|converted| converted.copied_into(&entity.buffers.arena));
        if let ValueRef::Map(values) = converted { Some(values) } else { None }
    }

    /// Follows the rest of the path, given what is stored at one of its levels.
    pub(super) fn find_from<'a>(
        &self,
        start: usize,
        stored: Option<ValueRef<'a>>,
        arena: &'a Bump,
    ) -> Result<Found<'a>> {
        let mut stored = stored;
        let mut levels = self.levels().skip(start).peekable();
        while let Some(level) = levels.next().filter(|level| stored.is_some() || level.form.field.is_some()) {
            let Some(inner) = levels.peek() else { return Ok(Found::Stored(stored)) };
            let container = match (stored, inner.segment()) {
                (Some(list @ (ValueRef::List(_) | ValueRef::Set(..))), Some(PathSegment::Index(_))) => list,
                (Some(map @ ValueRef::Map(_)), Some(PathSegment::Name(_)) | None)
                    if self.is_raw || !level.is_converted =>
                {
                    map
                }
                _ => {
                    let read = level.codec.reread(level.form, stored)?.unwrap_or(Value::Null);
                    read.with_ref(|read| read.copied_into(arena))
                }
            };
            stored = match (container, inner.segment(), inner.form.field) {
                (ValueRef::Map(_), None, _) => Some(container),
                (ValueRef::Map(entries), _, Some(field)) => entries.field(field),
                (ValueRef::Map(entries), Some(PathSegment::Name(key)), _) => {
                    entries.get(key).or_else(|| inner.other_keys.iter().find_map(|other| entries.get(other)))
                }
                (ValueRef::List(elements) | ValueRef::Set(_, elements), Some(PathSegment::Index(index)), _) => {
                    elements.get(*index).copied()
                }
                _ => break,
            };
        }
        Ok(Found::Nothing)
    }

    /// Whether two stored values at this path read as equal values.
    ///
    /// The `PartialEq` of a field is known from the derive. That of an element is not, so two elements are compared as
    /// the only elements of the field that holds them.
    pub(super) fn read_equal(&self, a: Option<ValueRef<'_>>, b: Option<&Value>) -> Result<bool> {
        let Level { path, form, codec, .. } = &self.last;
        let arena = Bump::new();
        let b = b.map(|b| b.borrow(&arena));
        let field = self.outer.iter().rev().find(|level| level.form.field.is_some()).filter(|_| form.field.is_none());
        let by_type = match field.filter(|field| field.form.shows_members()) {
            None => codec.equals(*form, a, b),
            Some(field) => {
                let steps = &path.segments[field.path.segments.len()..];
                let [a, b] = [a, b].map(|value| value.map_or(Value::Null, ValueRef::copied).wrapped_in(steps));
                field.codec.equals(field.form, Some(a.borrow(&arena)), Some(b.borrow(&arena)))
            }
        };
        by_type.unwrap_or_else(|| {
            let mut a = codec.reread(*form, a)?.unwrap_or(Value::Null);
            let b = codec.reread(*form, b)?.unwrap_or(Value::Null);
            order_sets_like(&mut a, &b, &|value| self.last.reread(value));
            Ok(a == b)
        })
    }
}

impl std::fmt::Debug for PathReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.last.path.fmt(f)
    }
}
