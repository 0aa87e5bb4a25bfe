//! Resolves a typed path to where its value is stored, and to the form that the value has there.

use super::path::{PathHop, PathNode};
use super::reader::Level;
use crate::design::limits;
use crate::expressions::DocumentPath;
use crate::mapping::{FieldCodec, StoredForm};
use crate::value::{CodecError, PathSegment, Value, too_deep};
use crate::{Error, Result};

/// The place of a value in an entity's items, and how the value is stored there.
#[derive(Debug)]
pub struct ResolvedPath {
    pub(crate) path: DocumentPath,
    pub(crate) form: StoredForm,
    /// The position of the entity's own field that the path starts at.
    pub(crate) root_field: usize,
    /// Other spellings of the key, if the value is an entry of a map.
    pub(super) other_keys: Vec<String>,
}

impl ResolvedPath {
    /// Resolves the last hop of a path, after the hops that led to its parent.
    pub(super) fn new(parent: &PathNode<'_>, hop: PathHop<'_>) -> Result<Self> {
        let model = parent.model;
        let entity = model.design.name;
        let (outer, field, segment) = match (parent.origin, hop) {
            (None, PathHop::Field(position, field)) => {
                let form = model.form(position);
                let segments = (!form.is_spread()).then(|| PathSegment::Name(field.attribute.into()));
                let path = DocumentPath { item: form.item(), segments: segments.into_iter().collect() };
                return Ok(Self { path, form, root_field: position, other_keys: Vec::new() });
            }
            (Some(outer), PathHop::Field(_, field)) => (outer, Some(field), PathSegment::Name(field.attribute.into())),
            (Some(outer), PathHop::Index(index)) => (outer, None, PathSegment::Index(index)),
            (Some(outer), PathHop::Key(Some(key), _)) if !key.is_empty() => {
                (outer, None, PathSegment::Name(key.to_owned().into()))
            }
            _ => bail!(InvalidValue, "a key of a map in {entity} must be text that is not empty"),
        };
        let Self { mut path, form: outer_form, root_field, .. } = Self::new(outer.0, outer.1)?;
        let form = outer_form.enter(field).ok_or_else(|| {
            let outer = outer_form.field_name();
            error!(InvalidRequest, "`{outer}` of {entity} has a stored form of its own, so no path leads into it")
        })?;
        let is_flattened = path.segments.is_empty() && outer_form.document().is_none();
        path.segments.extend((!form.is_spread()).then_some(segment));
        let other_keys = if let PathHop::Key(Some(key), others) = hop { others(key) } else { Vec::new() };
        let resolved = Self { path, form, root_field, other_keys };
        if let Some(name) = resolved
            .path
            .attribute_name()
            .filter(|name| is_flattened && model.is_taken(model.fields_of(resolved.path.item), name))
        {
            bail!(InvalidValue, "the flattened `{name}` of {entity} has the name of a key or another attribute");
        }
        Ok(resolved)
    }

    /// The values that a path passes through up to and including this node, the outermost first.
    pub(super) fn levels_to(node: &PathNode<'_>) -> Result<Vec<Level>> {
        let Some((parent, hop, codec)) = node.origin else { return Ok(Vec::new()) };
        let mut levels = Self::levels_to(parent)?;
        levels.push(Level { is_converted: node.is_converted, ..Level::new(Self::new(parent, hop)?, codec.shared()) });
        Ok(levels)
    }

    /// A value as it is to be stored at this path, or `None` where it is left out. One that would not read back is refused.
    pub(crate) fn encode<T>(&self, codec: FieldCodec<T>, value: &T) -> Result<Option<Value>> {
        let encoded = codec.write_checked(self.form, value).map_err(|error| self.unstorable(error))?;
        encoded.as_ref().map_or(Ok(()), |value| self.check_nesting(value.levels()))?;
        Ok(encoded)
    }

    /// Refuses a value of this many levels if it is too deep together with the maps and lists that the path leads through.
    pub(crate) fn check_nesting(&self, levels: usize) -> Result<()> {
        let is_too_deep = self.path.segments.len() + levels - 1 > limits::NESTING;
        if is_too_deep { Err(self.unstorable(too_deep())) } else { Ok(()) }
    }

    pub(crate) fn unstorable(&self, error: CodecError) -> Error {
        self.form.model.unstorable(&error.in_field(&self.path.to_string()))
    }

    /// Whether DynamoDB can compare the values at the two paths, or copy one to the other.
    pub(crate) fn is_stored_like(&self, other: &Self) -> bool {
        self.path.item == other.path.item && self.form.is_like(other.form)
    }
}
