//! An entity that has been read, and how its items become the fields that serde decodes.

use std::cell::RefCell;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::model::SuppliedField;
use super::top_level::{absent_value, is_declared, respell, with_absent_values};
use super::{Entity, EntityModel, FieldCodec, FieldValues, Location};
use crate::design::{Field, FieldRole, IndexDesign, ItemKind, KeyPartType, STAMP, Slot};
use crate::keys::time::WallTime;
use crate::keys::{self, PrimaryKey, PrimaryKeyRef};
use crate::value::aliases::decode_ignoring_aliases;
use crate::value::{AttributeRef, Attributes, AttributesRef, CodecError, Value, ValueRef, number};
use crate::{Error, Result};

/// The memory that decoding reuses from one item to the next.
#[derive(Debug, Default)]
pub(crate) struct DecodeBuffers {
    pub arena: Bump,
    pub(super) key: RefCell<String>,
}

impl DecodeBuffers {
    /// Buffers with room for a usual item, so that they do not grow in steps.
    pub(crate) fn for_one_item() -> Self {
        Self { arena: Bump::with_capacity(2 << 10), key: RefCell::new(String::with_capacity(96)) }
    }
}

/// The items of one entity, as they were read and before they are decoded.
#[derive(Clone, Copy, Debug)]
pub struct StoredEntity<'a> {
    pub(crate) model: &'static EntityModel,
    pub(crate) head: AttributesRef<'a>,
    /// The item of each chunk. The list may be short or empty where chunks were not read.
    pub(crate) chunks: &'a [Option<AttributesRef<'a>>],
    /// The index that the head was read from, which may not project all of it.
    pub(crate) index: Option<&'static IndexDesign>,
    pub(crate) buffers: &'a DecodeBuffers,
}

/// Marks the error of an item that a read can be told to pass over.
pub(crate) struct Unreadable;

impl<'a> StoredEntity<'a> {
    /// An entity of which only the head was read.
    pub(crate) fn of_head(model: &'static EntityModel, head: AttributesRef<'a>, buffers: &'a DecodeBuffers) -> Self {
        Self { model, head, chunks: &[], index: None, buffers }
    }

    /// The item of a chunk, if it was read and found.
    pub(crate) fn chunk(self, chunk: usize) -> Option<AttributesRef<'a>> {
        *self.chunks.get(chunk)?
    }

    /// The position of the entity among those of its table.
    pub fn position(self) -> usize {
        self.model.design.position
    }

    /// Decodes the whole entity.
    pub fn decode<E: Entity>(self) -> Result<E> {
        let entity = self
            .serde_fields()
            .and_then(|fields| decode_ignoring_aliases(ValueRef::Map(fields), |map| E::deserialize(map)));
        let entity = entity.map_err(|error| self.undecodable(&error));
        if let Ok(entity) = &entity {
            self.check_key(&|field, out| entity.write_part(field, out))?;
        }
        entity
    }

    /// Decodes the field at a position.
    pub(crate) fn decode_field<T>(self, position: usize, codec: FieldCodec<T>) -> Result<T> {
        let field = self.model.field(position);
        let value = if field.role == FieldRole::Flattened { self.flattened().map(Some) } else { self.value(position) };
        value.and_then(|value| codec.read(field, value)).map_err(|error| self.undecodable(&error))
    }

    pub(crate) fn undecodable(self, error: &CodecError) -> Error {
        let key = PrimaryKeyRef::of(self.head, self.model.design.table.primary).map(|key| format!(" {key}"));
        error!(Decode, "the item{} does not decode as {}: {error}", key.unwrap_or_default(), self.model.design.name)
            .with_attachment(Unreadable)
    }

    /// The map that serde reads the struct from: the head's attributes without the crate's own, and with each field
    /// that is stored elsewhere.
    fn serde_fields(self) -> Result<AttributesRef<'a>, CodecError> {
        let model = self.model;
        let arena = &self.buffers.arena;
        let mut fields = ArenaVec::with_capacity_in(self.head.0.len() + model.supplied_fields.len(), arena);
        for attribute in self.head.0 {
            if !model.reserves(attribute.0) {
                fields.push(*attribute);
            }
        }
        if model.has_flattened_field {
            respell_for_flatten(&mut fields, model.design.fields, arena);
        }
        for &SuppliedField { position, field, is_converted } in &model.supplied_fields {
            if !is_converted && self.head.field(field).is_some() {
                continue;
            }
            if let Some(value) = self.value(position)?.or_else(|| absent_value(field)) {
                fields.retain(|(name, _)| !is_converted || !field.aliases.contains(name));
                fields.push((field.attribute, respell(field, value, arena)));
            }
        }
        Ok(AttributesRef(fields.into_bump_slice()))
    }

    /// The attributes that no field names, which a flattened field is read from.
    fn flattened(self) -> Result<ValueRef<'a>, CodecError> {
        let others =
            self.serde_fields()?.0.iter().copied().filter(|(name, _)| !is_declared(self.model.design.fields, name));
        Ok(ValueRef::Map(AttributesRef(ArenaVec::from_iter_in(others, &self.buffers.arena).into_bump_slice())))
    }

    /// The value of a field as serde would have written it, wherever it is stored.
    pub(crate) fn value(self, position: usize) -> Result<Option<ValueRef<'a>>, CodecError> {
        let field = self.model.field(position);
        let attribute = self.head.field(field);
        let text = match (self.model.locations[position], attribute) {
            (Location::Chunk(chunk), _) if self.is_foreign_chunk(chunk) => return Err(foreign_chunk(field)),
            (Location::Chunk(chunk), _) => return Ok(self.chunk_value(chunk)),
            (Location::EpochSeconds, Some(ValueRef::Number(seconds)))
                if matches!(field.part_type, KeyPartType::Time(_)) =>
            {
                let text = instant_text(seconds).map_err(|error| error.in_field(field.attribute))?;
                Some(&*self.buffers.arena.alloc_str(&text))
            }
            (Location::Attribute | Location::EpochSeconds, Some(_)) => None,
            (Location::KeyAttribute(binding), Some(_)) => self.key_part(&self.model.bindings[binding], position),
            _ if self.model.is_recovered_from_keys(position) || !self.is_projected(position) => {
                self.text_from_keys(position)?
            }
            _ => None,
        };
        text.map_or(Ok(attribute), |text| self.value_from_text(position, text).map(Some))
    }

    /// Whether the index that was read has a field's attribute, so that a missing one is missing in the table too.
    pub(crate) fn is_projected(self, field: usize) -> bool {
        self.index.is_none_or(|index| index.lacking(self.model.design.table, self.model.field(field)).is_none())
    }

    /// Whether a chunk has a stamp of which the head has no record. Code that lacks the chunk leaves it behind when it
    /// deletes or overwrites the entity, or puts back an older head. So it may be this entity's or another's.
    pub(crate) fn is_foreign_chunk(self, chunk: usize) -> bool {
        let stamp = self.chunk(chunk).and_then(|item| item.text(STAMP));
        // A read of one chunk has that chunk in place of the head.
        stamp.is_some()
            && self.head.get(STAMP).is_none()
            && self.head.text(&self.model.stamp_attributes[chunk]) != stamp
    }

    /// Each field under its stored name, with the attributes that the design does not know. A chunk is one value.
    pub(crate) fn values(self) -> Result<Attributes> {
        Ok(self.serde_fields().map_err(|error| self.undecodable(&error))?.copied())
    }

    /// A copy of [`value`](Self::value).
    pub(crate) fn owned_value(self, position: usize) -> Result<Option<Value>> {
        Ok(self.value(position).map_err(|error| self.undecodable(&error))?.map(ValueRef::copied))
    }

    /// The canonical text of a field, or `None` if the field's value is `None`.
    pub(crate) fn text_of(self, position: usize) -> Result<Option<String>> {
        let text = |value| self.model.conversion(position)?.to_text(self.model.field(position), value);
        self.value(position).and_then(text).map_err(|error| self.undecodable(&error))
    }

    /// The key of the marker for one of the entity's unique values, if the entity has that value.
    pub(crate) fn marker_key(self, unique: usize) -> Option<PrimaryKey> {
        let parts = |field, out: &mut String| keys::append_part(self.text_of(field).ok().flatten(), out);
        PrimaryKey::render(self.model.design, ItemKind::Marker(unique), &parts).ok()?
    }

    fn value_from_text(self, field: usize, text: &'a str) -> Result<ValueRef<'a>, CodecError> {
        if self.model.conversion(field)?.is_verbatim() {
            return Ok(ValueRef::Text(text));
        }
        Ok(self.model.decodable_value_of(field, text)?.with_ref(|value| value.copied_into(&self.buffers.arena)))
    }

    /// The value of a chunk's field: the one attribute of a `value` chunk, or the attributes of a document as a map.
    fn chunk_value(self, chunk: usize) -> Option<ValueRef<'a>> {
        let arena = &self.buffers.arena;
        let item = self.chunk(chunk)?;
        let Some(document) = self.model.design.chunks[chunk].document else {
            return item.field(self.model.chunk_field(chunk));
        };
        let own = item.0.iter().copied().filter(|(name, _)| !self.model.reserves_in_chunk(name));
        let fields = with_absent_values(own, document, arena);
        Some(ValueRef::Map(AttributesRef(fields.into_bump_slice())))
    }
}

impl FieldValues for StoredEntity<'_> {
    type Error = Error;

    fn text(&mut self, slot: &Slot) -> Result<Option<String>> {
        self.text_of(slot.field)
    }

    fn index_admits(&mut self, index: usize) -> Result<bool> {
        (self.model.index_admits)(index, &|field| self.value(field)).map_err(|error| self.undecodable(&error))
    }
}

pub(crate) fn foreign_chunk(field: &Field) -> CodecError {
    let why = "the chunk was written with another head, and may be an earlier entity's: \
               resolve it with `adopt_chunk` or `discard_chunk` on an update";
    CodecError::new(why).in_field(field.name)
}

/// The canonical text of a time in epoch seconds. Other writers store a fraction too, which is dropped.
fn instant_text(seconds: &str) -> Result<String, CodecError> {
    let text = || WallTime::from_seconds(number::normalized(seconds)?.split('.').next()?.parse().ok()?).canonical();
    text().ok_or_else(|| CodecError::new("the number is not a time in epoch seconds"))
}

impl<'a> AttributesRef<'a> {
    /// The attribute of a field: the one with its current name, or else one with an older name.
    #[inline]
    pub(crate) fn field(self, field: &Field) -> Option<ValueRef<'a>> {
        self.get(field.attribute).or_else(|| field.aliases.iter().find_map(|alias| self.get(alias)))
    }
}

/// Respells the attributes that a flattened field will read, since serde buffers those. Binary becomes a list of numbers,
/// as a `Vec<u8>` cannot be read from buffered bytes. A number that the buffer would round becomes its digits.
fn respell_for_flatten<'a>(attributes: &mut [AttributeRef<'a>], fields: &[Field], arena: &'a Bump) {
    for (_, value) in attributes.iter_mut().filter(|(name, _)| !is_declared(fields, name)) {
        *value = match *value {
            ValueRef::Binary(bytes) => {
                let numbers =
                    bytes.iter().map(|byte| ValueRef::Number(arena.alloc_str(itoa::Buffer::new().format(*byte))));
                ValueRef::List(arena.alloc_slice_fill_iter(numbers))
            }
            other => other.with_long_numbers_as_text(arena),
        };
    }
}
