//! An entity on its way to the table: encoded, so that a write has neither a type nor a lifetime.

use std::cell::Cell;

use super::field_writer::{write_chunk, write_head};
use super::shapes::{NewShapes, Watching};
use super::{Entity, EntityModel, GivenFields, Location};
use crate::Result;
use crate::design::{KeyAttribute, KeyPartType, ScalarType, limits};
use crate::keys::{PartSource, PartTexts, PrimaryKey, time};
use crate::value::{CodecError, EncodedItem, ValueSink};

/// The items of an entity as JSON, ready for a put.
#[derive(Clone)]
pub(crate) struct EncodedEntity {
    pub head: EncodedItem,
    /// The time to live, in epoch seconds.
    pub expiry: Option<Box<str>>,
    /// This is `None` where `head` is complete already, as it is for most entities.
    pub unfinished: Option<Box<Unfinished>>,
}

/// What the planner needs to finish the items of an entity that has chunks, unique values, a version or timestamps.
#[derive(Clone)]
pub(crate) struct Unfinished {
    /// The fields of each chunk that has an item.
    pub chunks: Vec<Option<EncodedItem>>,
    pub parts: PartTexts,
    /// For each index, whether its `when` holds.
    pub index_admits: Vec<bool>,
}

thread_local! {
    /// Items are encoded here and then copied out, so that no item's own buffer has to grow or is left half empty.
    static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Copies an item out of the thread's buffer, and puts the buffer back unless it has outgrown every valid item.
fn take_from_buffer(mut buffer: Vec<u8>) -> EncodedItem {
    if buffer.len() > limits::ITEM_BYTES {
        return EncodedItem(buffer);
    }
    let item = EncodedItem(buffer.clone());
    buffer.clear();
    BUFFER.set(buffer);
    item
}

impl EncodedEntity {
    pub(crate) fn of<E: Entity>(entity: &E) -> Result<(PrimaryKey, Self)> {
        let model = E::model();
        let parts = &|field, out: &mut String| entity.write_part(field, out);
        let key = model.head_key(parts)?;
        let mut head = BUFFER.take();
        let is_final = |field: usize| model.locations[field] == Location::Attribute && !model.field(field).is_managed();
        let mut shapes = NewShapes::default();
        write_head(entity, &mut Watching(&mut head, &mut shapes), &is_final)?;
        let expiry = model.expiry(parts)?.map(String::into_boxed_str);
        if model.is_complete_when_encoded() {
            let fields = GivenFields { parts, index_admits: &|index| entity.index_admits(index) };
            model.write_derived(&mut head, &key, fields)?;
            shapes.check(entity)?;
            return Ok((key, Self { expiry, head: take_from_buffer(head), unfinished: None }));
        }
        let encode_chunk = |chunk| {
            let mut item = EncodedItem::default();
            Ok(write_chunk(entity, chunk, &mut Watching(&mut item.0, &mut shapes))?.then_some(item))
        };
        let unfinished = Unfinished {
            chunks: (0..model.design.chunks.len()).map(encode_chunk).collect::<Result<_>>()?,
            parts: PartTexts::collect(0..model.design.fields.len(), parts),
            index_admits: (0..model.design.indexes.len()).map(|index| entity.index_admits(index)).collect(),
        };
        shapes.check(entity)?;
        Ok((key, Self { expiry, head: take_from_buffer(head), unfinished: Some(Box::new(unfinished)) }))
    }
}

impl EntityModel {
    /// Whether the entity is one item in which nothing depends on the moment of the write.
    fn is_complete_when_encoded(&self) -> bool {
        self.design.chunks.is_empty()
            && self.design.uniques.is_empty()
            && [self.version, self.created_at, self.updated_at].iter().all(Option::is_none)
    }

    /// Writes the attributes of the head that serde does not write: the keys, the constants and the time to live.
    pub(crate) fn write_derived(
        &self,
        item: &mut impl ValueSink,
        key: &PrimaryKey,
        mut given: GivenFields,
    ) -> Result<()> {
        self.write_common(item, key, self.expiry(given.parts)?.as_deref());
        for binding in &self.bindings {
            // The primary key is written already. Its attributes come here only to be checked for lost precision.
            if let Some(text) = self.expected_key(binding, &mut given)?.filter(|_| !binding.is_primary) {
                item.key(binding.attribute, &text);
            }
        }
        Ok(())
    }

    /// Writes what the head and every chunk have in common: a primary key, the constants and the time to live.
    pub(crate) fn write_common(&self, item: &mut impl ValueSink, key: &PrimaryKey, expiry: Option<&str>) {
        key.write_to(self.design.table.primary, item);
        for (name, value) in self.design.constants {
            item.key(KeyAttribute { name, kind: ScalarType::Text }, value);
        }
        self.write_expiry(item, expiry);
    }

    pub(crate) fn write_expiry(&self, item: &mut impl ValueSink, expiry: Option<&str>) {
        if let Some((field, seconds)) = self.ttl.zip(expiry) {
            item.key(KeyAttribute { name: self.field(field).attribute, kind: ScalarType::Number }, seconds);
        }
    }

    /// The time to live in epoch seconds, if the entity has one.
    pub(crate) fn expiry(&self, parts: PartSource<'_>) -> Result<Option<String>> {
        let mut text = String::new();
        let Some(field) = self.ttl.filter(|field| parts(*field, &mut text)).map(|field| self.field(field)) else {
            return Ok(None);
        };
        if matches!(field.part_type, KeyPartType::Integer { .. }) {
            return Ok(Some(text));
        }
        let out_of_range = || CodecError::new("the time is out of range").in_field(field.attribute);
        Ok(Some(time::epoch_seconds(&text).ok_or_else(|| self.unstorable(&out_of_range()))?.to_string()))
    }
}
