//! The entry to the planner. `send`, batches, transactions, `explain` and the backfill all start here.

use super::builder::{PlanBuilder, Planning};
use super::step::ItemWrite;
use super::{GuardReason, KnownState, PlanStop, ReadScope, Step, WriteKind, WriteSpec};
use super::{conditions, key_split, markers, or_create, put, returned, update};
use crate::Result;
use crate::design::ItemKind;
use crate::keys::time::WallTime;
use crate::mapping::DecodeBuffers;

/// The steps that carry out a write.
#[derive(Debug, Default)]
pub(crate) struct WritePlan<'w> {
    pub steps: Vec<Step<'w>>,
    /// The entity to return to the caller, where the service will not send it back.
    pub returned: Option<KnownState>,
}

impl WriteSpec {
    pub(crate) fn plan(&self, now: WallTime, known: &KnownState) -> Planning<WritePlan<'_>> {
        let buffers = DecodeBuffers::default();
        let mut builder = PlanBuilder::new(self, now, known, &buffers);
        if !key_split::require_same_entity(&mut builder)? {
            return Ok(WritePlan { steps: Vec::new(), returned: Some(KnownState::missing()) });
        }
        match &self.kind {
            WriteKind::Put(mode, entity) => put::plan(&mut builder, *mode, entity)?,
            WriteKind::Update(update) => match &update.or_create {
                Some(start) if known.scope.is_some() && builder.live_entity(ReadScope::Head)?.is_none() => {
                    return or_create::plan(&builder, update, start);
                }
                // With `or_create`, even no change has to know whether there is an entity.
                Some(_) if update.changes_nothing() => drop(builder.live_entity(ReadScope::Head)?),
                None if update.changes_nothing() => {}
                _ => update::plan(&mut builder, update)?,
            },
            WriteKind::Delete => plan_delete(&mut builder)?,
            WriteKind::Check if self.condition.is_none() => builder.require_live()?,
            WriteKind::Check => {}
            WriteKind::Repair(repair) => {
                if let Some((actions, condition)) = builder.live_entity(ReadScope::Head)?.and_then(&**repair) {
                    builder.step(ItemKind::Head)?.write = ItemWrite::Update(actions);
                    builder.guard(ItemKind::Head, GuardReason::StalePlan, condition)?;
                }
            }
        }
        // A `save_changes` that found no difference sends nothing, not even a check of the version.
        if !builder.steps.is_empty() || self.condition.is_some() {
            conditions::plan(&mut builder)?;
        }
        let returned = returned::plan(&mut builder)?;
        builder.steps.iter().try_for_each(|step| step.check_size(self))?;
        Ok(WritePlan { steps: builder.steps, returned })
    }

    /// Fails if the write cannot succeed, whatever is stored.
    pub(crate) fn validate(&self, now: WallTime) -> Result<()> {
        let planned = match self.plan(now, &KnownState::default()) {
            // What a put writes does not depend on what it overwrites.
            Err(PlanStop::NeedsRead(_)) if matches!(self.kind, WriteKind::Put(..)) => {
                self.plan(now, &KnownState::missing())
            }
            planned => planned,
        };
        if let Err(PlanStop::Failed(error)) = planned { Err(error) } else { Ok(()) }
    }
}

fn plan_delete(builder: &mut PlanBuilder) -> Planning {
    for item in builder.model.design.item_kinds().filter(|item| !matches!(item, ItemKind::Marker(_))) {
        builder.step(item)?.write = ItemWrite::Delete;
    }
    markers::replace_all(builder, None, None)
}
