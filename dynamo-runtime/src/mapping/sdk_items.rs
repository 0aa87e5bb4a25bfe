//! Converts entities to and from the SDK's item maps.

use super::field_writer::{write_chunk, write_head};
use super::shapes::{NewShapes, Watching};
use super::{DecodeBuffers, Entity, EntityModel, GivenFields, Location, StoredEntity};
use crate::design::ItemKind;
use crate::keys::PrimaryKeyRef;
use crate::value::{AttributesRef, TreeBuilder};
use crate::{Error, Item, Result};

/// The head, then each chunk that has an item. The fields are written as they stand, so the version does not move.
pub(crate) fn to_items<E: Entity>(entity: &E) -> Result<Vec<Item>> {
    let model = E::model();
    let parts = &|field, out: &mut String| entity.write_part(field, out);
    let key = model.head_key(parts)?;
    let mut head = TreeBuilder::new();
    let mut shapes = NewShapes::default();
    write_head(entity, &mut Watching(&mut head, &mut shapes), &|field| model.locations[field] == Location::Attribute)?;
    model.write_derived(&mut head, &key, GivenFields { parts, index_admits: &|index| entity.index_admits(index) })?;
    let mut items = vec![head.take_item()];
    for chunk in 0..model.design.chunks.len() {
        let mut item = TreeBuilder::new();
        if write_chunk(entity, chunk, &mut Watching(&mut item, &mut shapes))? {
            let own_key = model.chunk_key(&key.borrowed(), &key.borrowed().split_by(model.design, parts), chunk)?;
            model.write_common(&mut item, &own_key, model.expiry(parts)?.as_deref());
            model.write_head_key(&mut item, chunk, &own_key, &key);
            items.push(item.take_item());
        }
    }
    shapes.check(entity).map(|()| items)
}

type Decode<T> = fn(StoredEntity<'_>) -> Result<T>;

/// Decodes the items of one entity, which may come in any order.
pub(crate) fn from_items<T>(model: &'static EntityModel, items: &[Item], decode: Decode<T>) -> Result<T> {
    let name = model.design.name;
    let buffers = DecodeBuffers::for_one_item();
    let mut head = None;
    let mut chunks = vec![None; model.design.chunks.len()];
    let mut owner = None;
    for item in items {
        let item = AttributesRef::from_sdk(item, &buffers.arena);
        let key = PrimaryKeyRef::of(item, model.design.table.primary)
            .ok_or_else(|| error!(Decode, "the item lacks the primary key of {name}"))?;
        let (kind, place) = match model.item_kind(&key) {
            Some(kind @ ItemKind::Head) => (kind, &mut head),
            Some(kind @ ItemKind::Chunk(chunk)) => (kind, &mut chunks[chunk]),
            _ => {
                let why = key.near_miss(model.design).map(|why| format!(": {why}"));
                bail!(Decode, "the key {key} is not one of {name}{}", why.unwrap_or_default())
            }
        };
        *place = Some(item);
        if items.len() > 1 {
            let head_key = model.head_of(&key, kind, item)?;
            if *owner.get_or_insert_with(|| head_key.clone()) != head_key {
                bail!(Decode, "the items are of more than one {name}");
            }
        }
    }
    let head = head.ok_or_else(|| error!(Decode, "the head item of {name} is missing"))?;
    decode(StoredEntity { chunks: &chunks, ..StoredEntity::of_head(model, head, &buffers) })
}

impl EntityModel {
    /// Refuses an entity with chunks, which one item cannot hold. The error names the call to use instead.
    pub(crate) fn check_single_item(&self, instead: &str) -> Result<()> {
        let name = self.design.name;
        if self.is_chunked() {
            bail!(InvalidRequest, "{name} has chunks, so it is several items: use {instead}");
        }
        Ok(())
    }
}

impl Error {
    /// The stored entity that a write's condition failed on, or `None` if there was none.
    ///
    /// DynamoDB returns only one item, so for an entity with chunks use [`stored_item`](Self::stored_item).
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let sell = Product::update("pen").subtract(|p| p.stock, 8).when(|p| p.stock.ge(8));
    /// let error = sell.send(&products).await.unwrap_err();
    /// assert_eq!(error.stored::<Product>()?.unwrap().stock, 5);
    #[doc = example!(end)]
    /// ```
    pub fn stored<E: Entity>(&self) -> Result<Option<E>> {
        E::model().check_single_item("`stored_item`")?;
        let items = self.stored_item().map(std::slice::from_ref);
        items.map(|items| from_items(E::model(), items, |stored| stored.decode())).transpose()
    }
}
