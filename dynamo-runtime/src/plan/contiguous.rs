//! Decides whether one query can read an entity's head and chunks, and no other items.
//!
//! A query is billed for the total size of what it reads, whereas a batch rounds up each item. So the answer changes
//! only the bill. Either way, the items are then picked out by their exact keys.

use std::borrow::Cow;

use super::GetSpec;
use crate::design::{ItemKind, PrimaryKeyTemplates, Slot, SlotEncoding, Template};
use crate::keys::{self, NO_STORED_TEXT, PrimaryKey, SortKeyCondition};

/// The range of sort keys that the head and these chunks span, if no other item of the design can lie inside it.
pub(super) fn contiguous_range(get: &GetSpec, chunk_keys: &[Cow<'_, PrimaryKey>]) -> Option<SortKeyCondition> {
    let model = get.projection.model;
    let head = get.key.sort.as_str();
    let chunk_sort_keys = || chunk_keys.iter().map(|key| key.sort.as_str());
    let first = chunk_sort_keys().min()?.min(head);
    let last = chunk_sort_keys().max()?.max(head);
    let may_intrude = |templates: PrimaryKeyTemplates| {
        templates.sort.is_some_and(|sort| may_lie_between(&sort, first, last))
            && keys::split(&templates.partition, &get.key.partition, NO_STORED_TEXT).is_some()
    };
    let is_alone = is_alone_in_partition(&model.design.primary);
    let stays_beside_head = |sort: &str| is_alone || extends_head(&model.design.primary, head, sort);
    // Other entities of the same type must not sort between the head and its chunks.
    if !chunk_sort_keys().all(stays_beside_head) {
        return None;
    }
    // Nor must the chunks that are not wanted, whether they are this entity's or those of another of its type.
    for chunk in (0..model.design.chunks.len()).filter(|chunk| !get.projection.wants_chunk(*chunk)) {
        let sort = model.chunk_key(&get.key.borrowed(), &get.split, chunk).ok()?.sort;
        if (first..=last).contains(&sort.as_str())
            || !stays_beside_head(&sort) && may_intrude(model.design.chunk_keys(chunk))
        {
            return None;
        }
    }
    // Nor must the items of other types of entity, or any marker.
    for design in model.table_entities {
        let is_foreign =
            |kind: &ItemKind| design.position != model.design.position || matches!(kind, ItemKind::Marker(_));
        if design.item_kinds().filter(is_foreign).any(|kind| may_intrude(design.item_keys(kind))) {
            return None;
        }
    }
    Some(SortKeyCondition::between(first, last))
}

/// Whether the partition key fixes every part of the sort key, so that a partition has one entity of the type.
fn is_alone_in_partition(PrimaryKeyTemplates { partition, sort }: &PrimaryKeyTemplates) -> bool {
    sort.iter().flat_map(|sort| sort.slots).all(|slot| partition.slot(slot.field).is_some_and(Slot::is_lossless))
}

/// Whether a sort key starts as the head's does, up to where the head's last part visibly ends. Another entity of the
/// same type then sorts before both keys or after both.
fn extends_head(templates: &PrimaryKeyTemplates, head: &str, sort: &str) -> bool {
    let Some(last) = templates.sort.and_then(|sort| sort.slots.last()) else { return false };
    let rest = head.strip_suffix(last.suffix).and_then(|stem| sort.strip_prefix(stem));
    rest.is_some_and(|rest| match last.encoding {
        SlotEncoding::Fixed(_) | SlotEncoding::Padded { .. } => true,
        SlotEncoding::Text { separator: Some(separator), .. } => rest.as_bytes().first() == Some(&separator),
        _ => false,
    })
}

fn may_lie_between(sort: &Template, first: &str, last: &str) -> bool {
    (first..=last).contains(&sort.prefix) || !sort.slots.is_empty() && first.starts_with(sort.prefix)
}
