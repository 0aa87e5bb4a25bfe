//! Plans a write whose key another entity could have too, because a `:plain` part contains the literal after it.

use super::builder::{PlanBuilder, Planning};
use super::{GuardReason, PutMode, ReadScope, WriteKind};
use crate::Result;
use crate::expressions::Expr;
use crate::keys::{KeySplit, PrimaryKey, PrimaryKeyRef};
use crate::paths::Predicate;

/// Keeps a write away from an entity that only has the same key. Tells whether there is still something to write.
///
/// `create` and `upsert` go by the key alone.
pub(super) fn require_same_entity(builder: &mut PlanBuilder) -> Planning<bool> {
    let PlanBuilder { write, model, .. } = *builder;
    if write.split.is_empty() || matches!(write.kind, WriteKind::Put(PutMode::Create, _)) {
        return Ok(true);
    }
    for chunk in 0..model.design.chunks.len() {
        let key_by = |split| model.chunk_key(&write.key.borrowed(), split, chunk);
        if key_by(&write.split)? != key_by(&KeySplit::default())? {
            // Only a read shows under which of the two keys the chunk is stored.
            builder.known_entity(ReadScope::HeadAndChunks)?;
        }
    }
    if matches!(write.kind, WriteKind::Put(PutMode::Upsert, _)) {
        return Ok(true);
    }
    let mut is_same = Expr::TRUE;
    for (field, text) in write.split.texts() {
        let path = builder.field_path(field);
        is_same = is_same.and(Expr::is(path, Some(model.form(field).attribute_from_text(text)?)));
    }
    let stored = if builder.has_read(ReadScope::Head) { builder.live_entity(ReadScope::Head)? } else { None };
    let Some(stored) = stored else { return Ok(builder.assume(is_same.or(builder.is_vacant())).map(|()| true)?) };
    if !stored.is_split_otherwise(&write.split)? {
        write.split.texts().try_for_each(|(field, _)| builder.require_field_unchanged(field))?;
        return Ok(true);
    }
    let can_do_without =
        matches!((&write.kind, &write.condition), (WriteKind::Delete, _) | (WriteKind::Check, Some(_)));
    if !can_do_without || write.expected_version.is_some() {
        Err(GuardReason::EntityMissing.error(write).into())
    } else if write.condition.iter().flatten().all(Predicate::holds_without_entity) {
        Ok(false)
    } else {
        Err(GuardReason::CallersCondition.error(write).into())
    }
}

/// The key that a chunk was found under, or else the one that its template gives.
pub(super) fn chunk_key(builder: &PlanBuilder, chunk: usize) -> Result<PrimaryKey> {
    let PlanBuilder { write, model, .. } = *builder;
    let found = builder.stored.and_then(|stored| PrimaryKeyRef::of(stored.chunk(chunk)?, model.design.table.primary));
    found.map_or_else(|| model.chunk_key(&write.key.borrowed(), &write.split, chunk), |key| Ok(key.to_key()))
}
