//! Plans the writes to an entity's chunks.
//!
//! A write to several items gives each chunk that it touches a new stamp, and records that stamp in the head.
//! A reader can then tell when it holds items from different writes. A write to one chunk alone keeps the stamp.

use std::borrow::Cow;

use super::builder::{PlanBuilder, Planning};
use super::step::ItemWrite;
use super::updated_fields::UpdatedFields;
use super::{FieldChange, GuardReason, ReadScope, Resolution, UpdateSpec, WriteKind, WriteSpec, actions, enclosing};
use crate::Result;
use crate::design::{ItemKind, KeyAttribute, STAMP, ScalarType, SerdeDefault};
use crate::expressions::{Action, ActionKind, DocumentPath, Expr, Placeholders};
use crate::mapping::foreign_chunk;
use crate::plan::{digest, random};
use crate::value::{Attributes, EncodedItem, Value, ValueSink as _};

/// Writes a whole chunk and returns its new stamp. Without `fields`, it removes the chunk.
pub(super) fn put(
    builder: &mut PlanBuilder,
    chunk: usize,
    fields: Option<&EncodedItem>,
    expiry: Option<&str>,
) -> Result<Option<String>> {
    let PlanBuilder { model, write, .. } = *builder;
    let step = builder.step(ItemKind::Chunk(chunk))?;
    let Some(fields) = fields else {
        step.write = ItemWrite::Delete;
        return Ok(None);
    };
    let stamp = new_stamp(write, chunk, &fields.0);
    let mut item = Vec::with_capacity(fields.0.len() + 192);
    item.extend_from_slice(&fields.0);
    model.write_common(&mut item, &step.key, expiry);
    model.write_head_key(&mut item, chunk, &step.key, &write.key);
    item.key(KeyAttribute { name: STAMP, kind: ScalarType::Text }, &stamp);
    step.write = ItemWrite::Put(Cow::Owned(EncodedItem(item)));
    Ok(Some(stamp))
}

/// Plans an update's changes to chunks, and passes a new time to live on to every chunk.
pub(super) fn update(fields: &mut UpdatedFields) -> Planning {
    let model = fields.builder.model;
    for chunk in 0..model.design.chunks.len() {
        let changes: Vec<_> =
            fields.changes.iter().copied().filter(|change| change.action.path.item == ItemKind::Chunk(chunk)).collect();
        if !changes.is_empty() {
            update_chunk(fields, chunk, &changes)?;
        }
    }
    if let Some(ttl) = model.ttl.filter(|ttl| model.is_chunked() && fields.is_changed(*ttl)) {
        let expiry = fields.expiry()?.map(|seconds| Value::from_key(ScalarType::Number, &seconds));
        (0..model.design.chunks.len()).try_for_each(|chunk| set_expiry(fields.builder, chunk, ttl, expiry.clone()))?;
    }
    Ok(())
}

fn update_chunk(fields: &mut UpdatedFields, chunk: usize, changes: &[&FieldChange]) -> Planning {
    let builder = &mut *fields.builder;
    let item = ItemKind::Chunk(chunk);
    let field = builder.model.chunk_field(chunk);
    let is_value_chunk = builder.model.design.chunks[chunk].document.is_none();
    let has_default = field.default != SerdeDefault::None;
    let no_place = || GuardReason::NoPlace(field.name.into());
    let update = if let WriteKind::Update(update) = &builder.write.kind { Some(update) } else { None };
    // A change to the whole chunk overlaps every other, so it is the only one.
    let Action { path, kind } = &changes[0].action;
    let whole_item = match kind {
        ActionKind::Set(Value::Map(attributes)) if path.segments.is_empty() => {
            // `save_changes` writes a whole chunk in place of a change inside it, if a read has found the chunk gone.
            let is_saved = update.is_some_and(|update| update.difference.is_some());
            if is_saved && builder.has_read(ReadScope::HeadAndChunks) && builder.known.item(item).is_empty() {
                builder.guard(item, GuardReason::StalePlan, builder.exists().not())?;
            }
            Some(EncodedItem::of(attributes))
        }
        ActionKind::Remove if path.segments.is_empty() || is_value_chunk && field.optional && !path.is_nested() => None,
        _ if !is_discarded(builder, update, chunk)?
            && (!builder.has_read(ReadScope::HeadAndChunks) || !builder.required_item(item)?.is_empty()) =>
        {
            // Where a missing chunk can be created, only a read of the head tells it from a missing entity.
            let reason = if is_value_chunk || has_default || builder.creates_if_missing() {
                GuardReason::StalePlan
            } else {
                no_place()
            };
            builder.guard(item, reason, builder.is_live())?;
            return enclosing::plan_all(builder, changes.iter().copied());
        }
        _ => {
            let document =
                changes.iter().find_map(|change| change.reader.as_ref()?.outer.first()?.read_and_encode(None));
            let start = if is_value_chunk { Some(Attributes::new()) } else { document.map(Value::into_map) };
            let start = start.ok_or_else(|| no_place().error(builder.write))?;
            // A chunk that is discarded is still there, and `resolve_foreign` makes the plan depend on its stamp.
            if builder.known.item(item).is_empty() {
                builder.guard(item, GuardReason::StalePlan, builder.exists().not())?;
            }
            Some(EncodedItem::of(&actions::apply(builder, changes, &enclosing::filled(builder, changes, &start)?)?))
        }
    };
    let expiry = if whole_item.is_some() { fields.expiry()? } else { None };
    let stamp = put(fields.builder, chunk, whole_item.as_ref(), expiry.as_deref())?;
    Ok(fields.builder.assign(recorded_stamp(fields.builder, chunk), stamp.map(Value::Text))?)
}

/// Whether the update discards the chunk that is stored. Its changes then start from no chunk.
fn is_discarded(builder: &PlanBuilder, update: Option<&UpdateSpec>, chunk: usize) -> Planning<bool> {
    let is_asked_for = update.is_some_and(|update| update.foreign_chunks.contains(&(chunk, Resolution::Discard)));
    Ok(is_asked_for && builder.required_entity(ReadScope::HeadAndChunks)?.is_foreign_chunk(chunk))
}

/// Gives a stored chunk a new time to live, unless the plan already writes or removes the whole chunk.
fn set_expiry(builder: &mut PlanBuilder, chunk: usize, ttl: usize, expiry: Option<Value>) -> Planning {
    let item = ItemKind::Chunk(chunk);
    if builder.steps.iter().any(|step| step.item == item && matches!(step.write, ItemWrite::Put(_) | ItemWrite::Delete))
    {
        return Ok(());
    } else if builder.required_item(item)?.is_empty() {
        return Ok(builder.assume(Expr::missing(recorded_stamp(builder, chunk)))?);
    }
    builder.guard(item, GuardReason::StalePlan, builder.exists())?;
    Ok(builder.assign(DocumentPath { item, ..builder.field_path(ttl) }, expiry)?)
}

/// Adopts or discards chunks for which the head has no stamp. A chunk that has its stamp is left as it is.
pub(super) fn resolve_foreign(builder: &mut PlanBuilder, chunks: &[(usize, Resolution)]) -> Planning {
    for &(chunk, resolution) in chunks {
        let item = ItemKind::Chunk(chunk);
        builder.require_unchanged(recorded_stamp(builder, chunk))?;
        if !builder.required_entity(ReadScope::HeadAndChunks)?.is_foreign_chunk(chunk) {
            continue;
        }
        builder.require_unchanged(DocumentPath::in_item(item, STAMP))?;
        match resolution {
            // An update that also sets the whole chunk has discarded the old one.
            _ if matches!(builder.step(item)?.write, ItemWrite::Put(_) | ItemWrite::Delete) => {}
            Resolution::Discard => builder.step(item)?.write = ItemWrite::Delete,
            Resolution::Adopt if builder.step(item)?.writes() => {}
            Resolution::Adopt => builder.step(item)?.write = ItemWrite::Update(Vec::new()),
        }
    }
    Ok(())
}

/// Gives a new stamp to each chunk that is updated in part, if the plan writes several items.
///
/// That would also make a chunk the entity's own, so one that may be an earlier entity's must be among the `adopted`.
pub(super) fn restamp(builder: &mut PlanBuilder, adopted: &[(usize, Resolution)]) -> Planning {
    if builder.steps.iter().filter(|step| step.writes()).count() < 2 && adopted.is_empty() {
        return Ok(());
    }
    for position in 0..builder.steps.len() {
        let step = &builder.steps[position];
        let (item @ ItemKind::Chunk(chunk), ItemWrite::Update(actions)) = (step.item, &step.write) else { continue };
        let content = builder.write.stamp_seed.map(|_| Placeholders::inline().update(actions)).unwrap_or_default();
        let stamp = Value::Text(new_stamp(builder.write, chunk, content.as_bytes()));
        if adopted.iter().all(|(other, _)| *other != chunk) {
            require_own(builder, chunk)?;
        }
        builder.assign(DocumentPath::in_item(item, STAMP), Some(stamp.clone()))?;
        builder.assign(recorded_stamp(builder, chunk), Some(stamp))?;
    }
    Ok(())
}

/// Requires that the head has a stamp for a chunk, or that the chunk has none either.
pub(super) fn require_own(builder: &mut PlanBuilder, chunk: usize) -> Planning {
    if let Some(entity) = builder.stored.filter(|entity| entity.is_foreign_chunk(chunk)) {
        return Err(entity.undecodable(&foreign_chunk(builder.model.chunk_field(chunk))).into());
    }
    let is_recorded = Expr::Exists(recorded_stamp(builder, chunk));
    if !builder.has_read(ReadScope::Head) || is_recorded.holds(builder.known.item(ItemKind::Head)) {
        return Ok(builder.assume(is_recorded)?);
    }
    if builder.stored.is_none() {
        return Ok(builder.assume(builder.exists().not())?);
    }
    // A chunk that has not been read is taken to have no stamp, since a foreign one is rare.
    let item = ItemKind::Chunk(chunk);
    Ok(builder.guard(item, GuardReason::StalePlan, Expr::missing(DocumentPath::in_item(item, STAMP)))?)
}

/// The path of the head's record of a chunk's stamp.
fn recorded_stamp(builder: &PlanBuilder, chunk: usize) -> DocumentPath {
    DocumentPath::attribute(builder.model.stamp_attributes[chunk].as_str())
}

/// A stamp is random, because a counter would repeat itself after the entity is deleted and created again.
///
/// Under a caller's token it follows from the token and the content, so that a repeat is the very same request.
fn new_stamp(write: &WriteSpec, chunk: usize, content: &[u8]) -> String {
    let derived = |seed: u128| {
        let place = format!("{seed}\n{}\n{}\n{chunk}\n", write.key.partition, write.key.sort);
        digest(&[place.as_bytes(), content].concat())
    };
    format!("{:016x}", write.stamp_seed.map_or_else(|| random().into(), |seed| derived(seed) >> 64))
}
