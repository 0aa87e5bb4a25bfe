//! The primary keys of an entity's items, and which item a stored key belongs to.

use std::borrow::Cow;

use super::{EntityModel, ModelList};
use crate::Result;
use crate::design::{EntityDesign, HEAD_SORT_KEY, ItemKind, KeyAttribute, KeyRole, OWNER, ScalarType};
use crate::keys::{self, KeyFormat, KeySplit, PartSource, PrimaryKey, PrimaryKeyRef};
use crate::value::{AttributesRef, ValueRef, ValueSink};

/// Finds the entity that has an item under this key, and which of its items that is.
pub(crate) fn classify(models: ModelList, key: &PrimaryKeyRef<'_>) -> Option<(&'static EntityModel, ItemKind)> {
    models.iter().map(|model| model()).find_map(|model| Some((model, model.item_kind(key)?)))
}

impl EntityModel {
    /// Which of this entity's items has the key, if any does.
    #[inline]
    pub(crate) fn item_kind(&self, key: &PrimaryKeyRef<'_>) -> Option<ItemKind> {
        key.item_kind(self.design).filter(|_| self.shadowing_entity(key).is_none())
    }

    fn shadowing_entity(&self, key: &PrimaryKeyRef<'_>) -> Option<&'static EntityDesign> {
        self.shadowed_by.iter().copied().find(|other| key.item_kind(other).is_some())
    }

    /// The key of the head for these values. It is an error if the head or a chunk would take another item's key.
    pub(crate) fn head_key(&self, parts: PartSource<'_>) -> Result<PrimaryKey> {
        let name = self.design.name;
        let head = PrimaryKey::render(self.design, ItemKind::Head, parts)?
            .ok_or_else(|| error!(InvalidKey, "a part of the primary key of {name} is `None`"))?;
        if self.is_chunked()
            && let Some(ItemKind::Chunk(chunk)) = head.borrowed().item_kind(self.design)
        {
            let field = self.chunk_field(chunk).name;
            bail!(InvalidKey, "the key {head} of {name} is that of the chunk `{field}` of another {name}");
        }
        let check_is_ours = |key: &PrimaryKey| match self.shadowing_entity(&key.borrowed()) {
            Some(owner) => Err(error!(InvalidKey, "the key {key} belongs to {}, which shadows {name}", owner.name)),
            None => Ok(()),
        };
        for chunk in 0..self.design.chunks.len() {
            let split = head.borrowed().split_by(self.design, parts);
            check_is_ours(&self.chunk_key(&head.borrowed(), &split, chunk)?)?;
        }
        check_is_ours(&head).map(|()| head)
    }

    /// The key of a chunk. It follows from the head's key, so a scan finds it where a get does.
    pub(crate) fn chunk_key(&self, head: &PrimaryKeyRef<'_>, split: &KeySplit, chunk: usize) -> Result<PrimaryKey> {
        self.sibling_key(head, split, ItemKind::Head, ItemKind::Chunk(chunk))
    }

    /// The key of the head that an item belongs to, given the item and its key. The item may have no other attributes.
    pub(crate) fn head_of(
        &self,
        key: &PrimaryKeyRef<'_>,
        kind: ItemKind,
        item: AttributesRef<'_>,
    ) -> Result<PrimaryKey> {
        match item.text(HEAD_SORT_KEY).filter(|_| kind != ItemKind::Head) {
            Some(sort) => Ok(PrimaryKey { partition: key.partition.to_string(), sort: sort.to_owned() }),
            None => self.sibling_key(key, &KeySplit::default(), kind, ItemKind::Head),
        }
    }

    /// Records the head's sort key in a chunk, if the chunk's own key would lead to another.
    pub(crate) fn write_head_key(&self, item: &mut impl ValueSink, chunk: usize, key: &PrimaryKey, head: &PrimaryKey) {
        let has_ambiguous_part = self.design.chunk_keys(chunk).slots().any(|slot| slot.is_ambiguous());
        let derived = || self.head_of(&key.borrowed(), ItemKind::Chunk(chunk), AttributesRef::default()).ok();
        if has_ambiguous_part && derived().as_ref() != Some(head) {
            item.key(KeyAttribute { name: HEAD_SORT_KEY, kind: ScalarType::Text }, &head.sort);
        }
    }

    /// The key of another item of the same entity, given the key of its head or of one of its chunks.
    fn sibling_key(
        &self,
        key: &PrimaryKeyRef<'_>,
        split: &KeySplit,
        of: ItemKind,
        wanted: ItemKind,
    ) -> Result<PrimaryKey> {
        if of == wanted {
            return Ok(key.to_key());
        }
        let parts = |field, out: &mut String| keys::append_part(self.key_part(key, split, of, field), out);
        let design = self.design;
        let render =
            |(template, attribute)| KeyFormat { design, template, attribute, role: KeyRole::Sort }.render(&parts);
        let templates = design.item_keys(wanted);
        let sort = templates.sort.as_ref().zip(design.table.primary.sort).map(render);
        let Some(sort) = sort.transpose()?.flatten() else {
            bail!(InvalidKey, "{key} is not a key of {}", design.name)
        };
        Ok(PrimaryKey { partition: key.partition.to_string(), sort })
    }

    /// The key of the head that a marker names, if it is a key that this entity can have.
    pub(crate) fn marker_owner(&self, marker: AttributesRef<'_>) -> Option<PrimaryKey> {
        let ValueRef::Map(owner) = marker.get(OWNER)? else { return None };
        let schema = self.design.table.primary;
        // The service would refuse to look up a key that is empty or too long.
        let is_storable = |(attribute, role): (KeyAttribute, KeyRole)| {
            owner.get(attribute.name).is_some_and(|value| (1..=role.limit()).contains(&value.size()))
        };
        let key =
            PrimaryKeyRef::of(owner, schema).filter(|_| schema.attributes().zip(KeyRole::BOTH).all(is_storable))?;
        (self.item_kind(&key) == Some(ItemKind::Head)).then(|| key.to_key())
    }

    /// The canonical text of a field, from the half of an item's primary key that keeps the most of it.
    fn key_part<'k>(
        &self,
        key: &'k PrimaryKeyRef<'_>,
        split: &KeySplit,
        of: ItemKind,
        field: usize,
    ) -> Option<Cow<'k, str>> {
        let templates = self.design.item_keys(of);
        let halves = templates.sort.iter().zip([&key.sort]).chain([(&templates.partition, &key.partition)]);
        let holders = halves.filter_map(|(template, text)| Some((template.slot(field)?, template, text)));
        let (_, template, text) = holders.min_by_key(|(slot, ..)| !slot.is_lossless())?;
        keys::part_of(template, text, field, &|field| split.text(field))
    }
}
