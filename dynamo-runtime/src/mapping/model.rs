//! What follows from an entity's design, worked out once so that reads and writes need not.

use std::fmt;

use bumpalo::Bump;

use super::part_codec::PartConversion;
use super::top_level::{is_declared, is_respelled, must_be_told_absent};
use super::{Entity, FieldCodec, KeyBinding, KeyPartCodec, Location, StoredFields, TableModel};
use crate::design::{EntityDesign, Field, FieldRole, ItemKind, KeyPartType, STAMP, SerdeDefault, limits};
use crate::value::number::Number;
use crate::value::{CodecError, Value, same_name};
use crate::{Error, Result};

/// The model of each entity in a table. They are functions, since a model is built on its first use.
pub type ModelList = &'static [fn() -> &'static EntityModel];

type Designs = &'static [&'static EntityDesign];

/// Evaluates the `when` of the index at a position on stored fields.
type IndexCondition = fn(usize, StoredFields<'_>) -> Result<bool, CodecError>;

/// An entity's design, and all that untyped code needs to read and write the entity.
pub struct EntityModel {
    pub(crate) design: &'static EntityDesign,
    /// Every entity of the table, this one included.
    pub(crate) table_entities: Designs,
    pub(crate) bindings: Vec<KeyBinding>,
    /// For each chunk, the name of the head's attribute that records its stamp.
    pub(crate) stamp_attributes: Vec<String>,
    /// The position of the field that is marked `version`. The next three are those of the fields with their marks.
    pub(crate) version: Option<usize>,
    pub(crate) ttl: Option<usize>,
    pub(crate) created_at: Option<usize>,
    pub(crate) updated_at: Option<usize>,
    /// The attribute that the table expires items by, which may be another entity's `ttl`.
    pub(crate) table_ttl: Option<&'static str>,
    pub(crate) index_admits: IndexCondition,
    /// Where each field is stored.
    pub(super) locations: Vec<Location>,
    /// The fields that serde cannot always take from the item's attributes as they are.
    pub(super) supplied_fields: Vec<SuppliedField>,
    pub(super) has_flattened_field: bool,
    /// The entities that take over some of this one's keys with `shadows`.
    pub(super) shadowed_by: Vec<&'static EntityDesign>,
    /// The attributes that this crate writes and reads itself, and hides from serde.
    reserved_names: Vec<&'static str>,
    /// One bit for the length of each reserved name, modulo 64.
    reserved_lengths: u64,
    /// For each field that has a canonical text, the conversion between that text and its value.
    conversions: Vec<Option<Box<dyn PartConversion>>>,
}

/// A field whose value the decoder may have to give to serde itself.
pub(super) struct SuppliedField {
    pub position: usize,
    pub field: &'static Field,
    /// Whether the value is always converted. Otherwise it is supplied only where its attribute is missing.
    pub is_converted: bool,
}

impl EntityModel {
    /// The model of `E`, still without its conversions.
    pub fn of<E: Entity>() -> Self {
        Self::new(E::DESIGN, E::Table::ENTITIES, E::index_admits_stored)
    }

    /// Adds the conversion between the value of the field at a position and its text in a key.
    pub fn converting<T: 'static>(mut self, field: usize, part: KeyPartCodec<T>, codec: FieldCodec<T>) -> Self {
        self.conversions[field] = Some(Box::new((part, codec)));
        self
    }

    fn new(design: &'static EntityDesign, table_entities: Designs, index_admits: IndexCondition) -> Self {
        let bindings = KeyBinding::all_of(design);
        let mut locations = Vec::new();
        let mut supplied_fields = Vec::new();
        let mut reserved_names: Vec<_> = design.table.distinct_key_attributes().map(|key| key.name).collect();
        reserved_names.extend(design.constants.iter().map(|(name, _)| *name));
        for (position, field) in design.fields.iter().enumerate() {
            let location = Location::of(position, field, &bindings);
            let is_converted = location != Location::Attribute || is_respelled(field);
            if is_converted || must_be_told_absent(field) || bindings.iter().any(|binding| binding.has_part(position)) {
                supplied_fields.push(SuppliedField { position, field, is_converted });
            }
            reserved_names.extend(is_converted.then_some(field.attribute));
            locations.push(location);
        }
        let shadowed_by = table_entities.iter().filter(|other| other.shadows.contains(&design.position));
        let with_role = |role| design.fields.iter().position(|field| field.role == role);
        let stamp_attribute = |field: usize| format!("{STAMP}:{}", design.fields[field].attribute);
        Self {
            design,
            table_entities,
            bindings,
            stamp_attributes: design.chunks.iter().map(|chunk| stamp_attribute(chunk.field)).collect(),
            version: with_role(FieldRole::Version),
            ttl: with_role(FieldRole::Ttl),
            created_at: with_role(FieldRole::CreatedAt),
            updated_at: with_role(FieldRole::UpdatedAt),
            table_ttl: table_entities.iter().find_map(|entity| Some(entity.ttl_field()?.attribute)),
            index_admits,
            locations,
            supplied_fields,
            has_flattened_field: with_role(FieldRole::Flattened).is_some(),
            shadowed_by: shadowed_by.copied().collect(),
            reserved_lengths: reserved_names.iter().fold(0, |lengths, name| lengths | 1 << (name.len() % 64)),
            reserved_names,
            conversions: design.fields.iter().map(|_| None).collect(),
        }
    }

    pub(crate) fn field(&self, field: usize) -> &'static Field {
        &self.design.fields[field]
    }

    /// The field that is stored as the chunk at a position.
    pub(crate) fn chunk_field(&self, chunk: usize) -> &'static Field {
        self.field(self.design.chunks[chunk].field)
    }

    /// Whether a field that has no attribute is read from a key.
    ///
    /// An index key may be stale, so it stands in only for a field that has nothing else to be read as.
    pub(crate) fn is_recovered_from_keys(&self, position: usize) -> bool {
        let field = self.field(position);
        let is_required = !field.optional && field.default == SerdeDefault::None || field.role == FieldRole::KeyOnly;
        let holds_it = |binding: &KeyBinding| binding.has_part(position) && binding.own_field != Some(position);
        self.bindings.iter().any(|binding| holds_it(binding) && (binding.is_primary || is_required))
    }

    /// The position of the field that has an attribute of this name, or would if it were not a chunk or only in a key.
    pub(crate) fn field_stored_as(&self, name: &str) -> Option<usize> {
        self.design.fields.iter().position(|field| field.attribute == name && field.role != FieldRole::Flattened)
    }

    /// The fields of the head, or those that are the attributes of a chunk.
    pub(crate) fn fields_of(&self, item: ItemKind) -> &'static [Field] {
        if let ItemKind::Chunk(chunk) = item { self.design.chunk_fields(chunk) } else { self.design.fields }
    }

    /// The names of all the attributes that the design knows the head or a chunk to have. Some may come twice.
    pub(crate) fn attributes_of(&'static self, item: ItemKind) -> impl Iterator<Item = &'static str> {
        let is_head = item == ItemKind::Head;
        let is_in_item = move |field: &&Field| match field.role {
            FieldRole::Flattened => false,
            FieldRole::Chunk(_) => !is_head,
            _ => true,
        };
        let fields = self.fields_of(item).iter().filter(is_in_item).chain(self.ttl.map(|ttl| self.field(ttl)));
        let keys = self
            .bindings
            .iter()
            .filter(move |binding| is_head || binding.is_primary)
            .map(|binding| binding.attribute.name);
        let stamps = self
            .stamp_attributes
            .iter()
            .filter(move |_| is_head)
            .map(String::as_str)
            .chain((!is_head).then_some(STAMP));
        let names = fields.flat_map(|field| field.aliases.iter().copied().chain([field.attribute]));
        names.chain(keys).chain(stamps).chain(self.design.constants.iter().map(|(name, _)| *name))
    }

    /// Whether a flattened field must not write an attribute of this name beside these fields.
    pub(crate) fn is_taken(&self, fields: &[Field], name: &str) -> bool {
        self.reserves(name) || self.table_ttl == Some(name) || is_declared(fields, name)
    }

    /// Whether a field's name is also that of a key attribute or a constant, as that of a `key_only` field may be.
    pub(crate) fn names_key_or_constant(&self, field: usize) -> bool {
        let name = self.field(field).attribute;
        self.design.table.key_attributes().any(|key| key.name == name)
            || self.design.constants.iter().any(|(constant, _)| *constant == name)
    }

    pub(crate) fn is_chunked(&self) -> bool {
        !self.design.chunks.is_empty()
    }

    /// Whether the head's attribute of this name is hidden from serde.
    #[inline(always)]
    #[allow(clippy::inline_always, reason = "this is asked of every attribute, and one shift mostly answers it")]
    pub(crate) fn reserves(&self, name: &str) -> bool {
        self.reserved_lengths >> (name.len() % 64) & 1 == 1
            && self.reserved_names.iter().any(|reserved| same_name(reserved, name))
            || self.is_chunked() && name.starts_with(STAMP)
    }

    /// Whether a chunk's attribute of this name is hidden from serde. A chunk may reuse the names of the head's fields.
    pub(crate) fn reserves_in_chunk(&self, name: &str) -> bool {
        let is_named = |field: &Field| field.attribute == name && field.role != FieldRole::Ttl;
        self.reserves(name)
            && (!self.design.fields.iter().any(is_named)
                || self.design.table.key_attributes().any(|key| key.name == name))
    }

    /// The canonical text of a field, from its value as serde writes it. A value of `None` has no text.
    pub(crate) fn text_of(&self, field: usize, value: Option<&Value>) -> Result<Option<String>, CodecError> {
        let arena = Bump::new();
        self.conversion(field)?.to_text(self.field(field), value.map(|value| value.borrow(&arena)))
    }

    /// The value of a field as serde writes it, from its canonical text.
    pub(crate) fn value_of(&self, field: usize, text: &str) -> Result<Value, CodecError> {
        self.conversion(field)?.to_value(self.field(field), text)
    }

    /// Like [`value_of`](Self::value_of), for a value that is only going to be decoded. A text key can hold an integer
    /// that is too long for an attribute.
    pub(crate) fn decodable_value_of(&self, field: usize, text: &str) -> Result<Value, CodecError> {
        let is_long_integer =
            matches!(self.field(field).part_type, KeyPartType::Integer { .. }) && text.len() > limits::DIGITS;
        if is_long_integer { Ok(Value::Number(Number(text.to_owned()))) } else { self.value_of(field, text) }
    }

    pub(crate) fn conversion(&self, field: usize) -> Result<&dyn PartConversion, CodecError> {
        self.conversions[field].as_deref().ok_or_else(|| CodecError::new("the field is in no key"))
    }

    /// The error for a value of this entity that cannot be written.
    pub(crate) fn unstorable(&self, error: &CodecError) -> Error {
        error!(InvalidValue, "{} cannot be stored: {error}", self.design.name)
    }
}

impl fmt::Debug for EntityModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.design.name)
    }
}
