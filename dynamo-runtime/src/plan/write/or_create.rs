//! Plans an update with `or_create` where there is no entity: the update is applied here to the starting entity, and
//! the result is created.

use super::builder::{PlanBuilder, Planning};
use super::{GuardReason, KnownState, PutMode, StartingEntity, Step, UpdateSpec, WriteKind, WritePlan, WriteSpec};
use crate::design::ItemKind;
use crate::mapping::DecodeBuffers;
use crate::plan::ReturnValues;

pub(super) fn plan(builder: &PlanBuilder, update: &UpdateSpec, start: &StartingEntity) -> Planning<WritePlan<'static>> {
    let PlanBuilder { write, model, now, .. } = *builder;
    let nothing = KnownState::default();
    let create = |entity| WriteSpec {
        split: write.split.clone(),
        ..WriteSpec::new(model, write.key.clone(), WriteKind::Put(PutMode::Create, entity))
    };
    let before = nothing.after(model, &create(start.encoded.clone()).plan(now, &nothing)?.steps)?;

    let plain_update = WriteKind::Update(UpdateSpec { or_create: None, ..update.clone() });
    let plain_update = WriteSpec { kind: plain_update, returning: None, expected_version: None, ..write.clone() };
    let steps = plain_update.plan(now, &before)?.steps;
    if write.expected_version.as_deref().is_some_and(|version| version != "0") {
        return Err(GuardReason::VersionDiffers.error(write).into());
    }
    let mut entity_steps = steps.iter().filter(|step| !matches!(step.item, ItemKind::Marker(_)));
    if let Some(reason) = entity_steps.find_map(|step| step.failing_guard(before.item(step.item))) {
        return Err(reason.error(write).into());
    }

    let updated = before.after(model, &steps)?;
    let buffers = DecodeBuffers::default();
    let mut entity =
        (start.encode_again)(updated.entity(model, &buffers).ok_or_else(|| GuardReason::EntityMissing.error(write))?)?;
    // Creating and updating are one write, so the version moves once.
    if let (Some(field), Some(last), Some(first)) = (model.version, &mut entity.unfinished, &start.encoded.unfinished) {
        last.parts.set(field, first.parts.get(field).map(str::to_owned));
    }
    let mut steps: Vec<_> = create(entity).plan(now, &nothing)?.steps.into_iter().map(Step::into_owned).collect();
    // If another writer has created the entity meanwhile, the update is planned again and applies to that one.
    let guards = steps.iter_mut().flat_map(|step| &mut step.guards);
    for guard in guards.filter(|guard| guard.reason == GuardReason::EntityExists) {
        guard.reason = GuardReason::StalePlan;
    }
    let returned = match write.returning {
        Some(ReturnValues::New) => Some(nothing.after(model, &steps)?),
        Some(ReturnValues::Old) => Some(before),
        None => None,
    };
    Ok(WritePlan { steps, returned })
}
