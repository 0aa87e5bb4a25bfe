//! Items that have been read and are not yet decoded.

use std::collections::HashMap;

use crate::Result;
use crate::design::ItemKind;
use crate::execution::TableHandle;
use crate::keys::PrimaryKeyRef;
use crate::mapping::{DecodeBuffers, EntityModel, StoredEntity};
use crate::plan::{GetSpec, Projection};
use crate::requests::DecodeGet;
use crate::transport::Response;
use crate::value::AttributesRef;

/// The responses of one read from a table. They are kept until the entities in them have been decoded, since the items
/// of one entity may come from several responses.
pub(crate) struct Responses<'t> {
    pub table: &'t TableHandle,
    kept: Vec<Response>,
    buffers: DecodeBuffers,
}

/// The answer to each of several gets: the entity, or `None` where there is none.
pub(crate) type FetchedEntities = Vec<Option<FetchedEntity>>;

/// The place of an item in [`Responses`]. Unlike a reference, it stays valid while more responses are added.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ItemId {
    response: usize,
    item: usize,
}

/// The items that have been read of one entity.
#[derive(Debug)]
pub(crate) struct FetchedEntity {
    pub projection: Projection,
    /// The head, or the chunk or marker that was read in its place.
    pub head: ItemId,
    /// The item of each of the entity's chunks, if it was wanted and was found.
    pub chunks: Vec<Option<ItemId>>,
}

impl FetchedEntity {
    /// An entity whose chunks are still to be found.
    pub(super) fn new(projection: Projection, head: ItemId) -> Self {
        Self { projection, head, chunks: vec![None; projection.model.design.chunks.len()] }
    }

    /// Takes the items for one get, which come in the order of [`GetSpec::add_keys`].
    pub(crate) fn take(get: &GetSpec, items: &mut impl Iterator<Item = Option<ItemId>>) -> Option<Self> {
        let first = items.next().flatten();
        if get.item != ItemKind::Head {
            // A chunk or a marker stands in for the head. Both have the time to live of the head, and a chunk has its key parts.
            let mut entity = Self::new(Projection::head(get.projection.model), first?);
            if let ItemKind::Chunk(chunk) = get.item {
                entity.chunks[chunk] = first;
            }
            return Some(entity);
        }
        // The chunks are consumed even if there is no head, because the items of the next get follow them.
        let mut entity = first.map(|head| Self::new(get.projection, head));
        for chunk in get.projection.chunks() {
            let item = items.take(get.split.for_chunks().count()).fold(None, Option::or);
            if let Some(entity) = &mut entity {
                entity.chunks[chunk] = item;
            }
        }
        entity
    }
}

impl<'t> Responses<'t> {
    pub(crate) fn new(table: &'t TableHandle) -> Self {
        Self { table, kept: Vec::new(), buffers: DecodeBuffers::default() }
    }

    /// Keeps a response, and lists its items. The list has a `None` where the response says that an item is missing.
    pub(super) fn keep(&mut self, page: Response) -> Vec<Option<ItemId>> {
        let response = self.kept.len();
        let items =
            page.items().iter().enumerate().map(|(item, found)| found.map(|_| ItemId { response, item })).collect();
        self.kept.push(page);
        items
    }

    pub(crate) fn item(&self, id: ItemId) -> AttributesRef<'_> {
        self.kept[id.response].items()[id.item].unwrap_or_default()
    }

    pub(super) fn key_of(&self, id: ItemId) -> Result<PrimaryKeyRef<'_>> {
        self.table.key_of(self.item(id))
    }

    /// Makes these items searchable by their primary keys.
    pub(super) fn by_key(&self, items: &[ItemId]) -> Result<HashMap<PrimaryKeyRef<'_>, ItemId>> {
        let mut by_key = HashMap::with_capacity(items.len());
        for id in items {
            by_key.insert(self.key_of(*id)?, *id);
        }
        Ok(by_key)
    }

    /// The items of an entity, ready to be decoded.
    pub(crate) fn entity(&mut self, fetched: &FetchedEntity) -> StoredEntity<'_> {
        self.buffers.arena.reset();
        let chunks =
            self.buffers.arena.alloc_slice_fill_iter(fetched.chunks.iter().map(|id| id.map(|id| self.item(id))));
        StoredEntity { chunks, ..self.head(fetched.projection.model, fetched.head) }
    }

    /// An entity as far as its head shows it.
    pub(super) fn head(&self, model: &'static EntityModel, id: ItemId) -> StoredEntity<'_> {
        StoredEntity::of_head(model, self.item(id), &self.buffers)
    }

    /// Decodes the answer to a get.
    pub(crate) fn decode<T>(&mut self, fetched: Option<FetchedEntity>, decode: DecodeGet<T>) -> Result<Option<T>> {
        let Some(fetched) = fetched else { return Ok(None) };
        let transport = &self.table.transport;
        let entity = self.entity(&fetched);
        // An expired entity has been dropped already. This finds one of which that is not known.
        if entity.model.ttl.is_some() {
            entity.is_live(transport.now())?;
        }
        decode(entity)
    }
}
