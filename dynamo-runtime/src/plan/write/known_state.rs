//! What the planner knows of the stored entity.

use bumpalo::Bump;

use super::Step;
use super::step::ItemWrite;
use crate::Result;
use crate::design::ItemKind;
use crate::expressions::Action;
use crate::mapping::{DecodeBuffers, EntityModel, StoredEntity};
use crate::value::{Attributes, AttributesRef, borrow_attributes};

/// The items of an entity as they were last read. By default nothing has been read.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownState {
    /// How much has been read.
    pub scope: Option<ReadScope>,
    /// The head, if there is one. An expired head is here too.
    pub head: Option<Attributes>,
    pub chunks: Vec<Option<Attributes>>,
    /// The unique values whose old marker turned out to belong to another entity.
    pub foreign_markers: Vec<usize>,
}

/// How much of an entity is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ReadScope {
    Head,
    HeadAndChunks,
}

impl ReadScope {
    /// The smallest read that shows this item.
    pub(crate) fn showing(item: ItemKind) -> Self {
        if item == ItemKind::Head { Self::Head } else { Self::HeadAndChunks }
    }
}

impl KnownState {
    /// The state after a read that found no entity.
    pub(crate) fn missing() -> Self {
        Self { scope: Some(ReadScope::HeadAndChunks), ..Self::default() }
    }

    /// The state after a look at the head alone.
    pub(crate) fn of_head(head: Option<Attributes>) -> Self {
        Self { scope: Some(ReadScope::Head), head, ..Self::default() }
    }

    pub(crate) fn of(stored: StoredEntity<'_>, scope: ReadScope) -> Self {
        let chunks = stored.chunks.iter().map(|chunk| chunk.map(AttributesRef::copied)).collect();
        Self { scope: Some(scope), chunks, ..Self::of_head(Some(stored.head.copied())) }
    }

    /// The attributes of the head or of a chunk. A missing item has none.
    pub(super) fn item(&self, item: ItemKind) -> &Attributes {
        static NO_ATTRIBUTES: Attributes = Attributes::new();
        let stored = if let ItemKind::Chunk(chunk) = item { self.chunks.get(chunk) } else { Some(&self.head) };
        stored.and_then(Option::as_ref).unwrap_or(&NO_ATTRIBUTES)
    }

    /// The entity in the form from which its fields are decoded.
    pub(crate) fn entity<'a>(
        &'a self,
        model: &'static EntityModel,
        buffers: &'a DecodeBuffers,
    ) -> Option<StoredEntity<'a>> {
        let borrow = |item: &'a Option<Attributes>| item.as_ref().map(|item| borrow_attributes(item, &buffers.arena));
        let head = borrow(&self.head)?;
        let chunks = buffers.arena.alloc_slice_fill_iter(self.chunks.iter().map(borrow));
        Some(StoredEntity { chunks, ..StoredEntity::of_head(model, head, buffers) })
    }

    /// The state once these steps have been applied.
    pub(super) fn after(&self, model: &EntityModel, steps: &[Step<'_>]) -> Result<Self> {
        let mut after = Self { scope: Some(ReadScope::HeadAndChunks), ..self.clone() };
        after.chunks.resize(model.design.chunks.len(), None);
        for step in steps {
            let item = match step.item {
                ItemKind::Head => &mut after.head,
                ItemKind::Chunk(chunk) => &mut after.chunks[chunk],
                ItemKind::Marker(_) => continue,
            };
            *item = match &step.write {
                ItemWrite::Put(encoded) => Some(encoded.parse(&Bump::new()).copied()),
                ItemWrite::Update(actions) => {
                    let mut updated = Action::apply(actions, self.item(step.item))?;
                    updated.append(&mut step.key.to_item(model.design.table.primary));
                    Some(updated)
                }
                ItemWrite::Delete => None,
                ItemWrite::Check => continue,
            };
        }
        Ok(after)
    }
}
