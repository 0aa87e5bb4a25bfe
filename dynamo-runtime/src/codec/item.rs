//! Entities to and from the SDK's item maps.

use bumpalo::Bump;
use serde::Serialize;

use super::attributes::Sink;
use super::image::{write_chunk, write_head};
use super::wire::{Attributes, CodecError, Json, Writer};
use super::{Claim, Entity, Found, Image, Model, Scratch, Storage};
use crate::error::error;
use crate::{Error, Item, Result};

impl Sink for Item {
    fn put<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), CodecError> {
        // serde_dynamo refuses 128-bit integers, which the wire takes.
        let value = serde_dynamo::to_attribute_value(value).or_else(|error| {
            let mut json = Json(Vec::new());
            let written = value.serialize(Writer::new(&mut json.0)).ok();
            written
                .and_then(|()| json.value(&Bump::new()).to_sdk())
                .ok_or_else(|| CodecError::new(error).in_field(name))
        })?;
        self.insert(name.to_owned(), value);
        Ok(())
    }
}

/// The head, then each chunk that has an item. The fields are as they stand: no version is moved.
pub(crate) fn to_items<E: Entity>(entity: &E) -> Result<Vec<Item>> {
    let model = E::model();
    // serde_dynamo checks no value against the service's rules, and panics on some keys of maps.
    let (key, _) = Image::of(entity)?;
    let parts = |field, out: &mut String| entity.write_part(field, out);
    let item = |members: &[u8], fields: usize| {
        let mut item = Item::with_capacity(model.bindings.len() + fields);
        let (json, arena) = (Json::map(members), Bump::new());
        item.extend(
            json.attributes(&arena).0.iter().filter_map(|(name, value)| Some(((*name).to_owned(), value.to_sdk()?))),
        );
        item
    };
    let mut derived = Vec::with_capacity(256);
    model.write_derived(&mut derived, &key, &parts, &|index| entity.passes(index))?;
    let mut items = vec![item(&derived, model.design.fields.len())];
    write_head(entity, &mut items[0], &|field| model.storage[field] == Storage::Serde)?;
    for chunk in 0..model.design.chunks.len() {
        derived.clear();
        model.write_shared(&mut derived, &model.chunk_key(&key.borrowed(), chunk)?, model.expiry(&parts)?.as_deref());
        let mut item = item(&derived, 0);
        if write_chunk(entity, chunk, &mut item)? {
            items.push(item);
        }
    }
    Ok(items)
}

/// Decodes the items of one entity, in any order.
pub(crate) fn from_items<T>(model: &'static Model, items: &[Item], decode: fn(Found<'_>) -> Result<T>) -> Result<T> {
    let (design, scratch) = (model.design, Scratch::for_one_item());
    let (mut head, mut chunks) = (None, vec![None; design.chunks.len()]);
    let mut owner = None;
    for item in items {
        let item = Attributes::from_sdk(item, &scratch.arena);
        let key = item
            .key(design.table.primary)
            .ok_or_else(|| error!(Decode, "the item lacks the primary key of {}", design.name))?;
        let head_key =
            match model.claim(&key).ok_or_else(|| error!(Decode, "the key {key} is not one of {}", design.name))? {
                Claim::Head => {
                    head = Some(item);
                    key
                }
                Claim::Chunk(chunk) => {
                    chunks[chunk] = Some(item);
                    let head_key = model.head_key(&key, chunk)?;
                    crate::keys::KeyRef { sort: head_key.sort.into(), ..key }
                }
            };
        if owner.as_ref().is_some_and(|owner| *owner != head_key) {
            return Err(error!(Decode, "the items are of more than one {}", design.name));
        }
        owner = Some(head_key);
    }
    let head = head.ok_or_else(|| error!(Decode, "the head item of {} is missing", design.name))?;
    decode(Found { model, head, chunks: &chunks, scratch: &scratch })
}

impl Model {
    /// One item cannot hold an entity with chunks.
    pub(crate) fn check_single_item(&self, instead: &str) -> Result<()> {
        if self.is_chunked() {
            return Err(error!(
                InvalidRequest,
                "{} has chunks, so it is several items: use {instead}", self.design.name
            ));
        }
        Ok(())
    }
}

impl Error {
    /// The entity that a failed condition was tested on, if there was one.
    ///
    /// DynamoDB returns one item, so for an entity with chunks use [`stored_item`](Self::stored_item).
    pub fn stored<E: Entity>(&self) -> Result<Option<E>> {
        E::model().check_single_item("`stored_item`")?;
        let decode = |found: Found<'_>| Found::entity::<E>(found);
        self.stored_item().map(|item| from_items(E::model(), std::slice::from_ref(item), decode)).transpose()
    }
}
