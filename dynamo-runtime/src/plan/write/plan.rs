//! The entry to the planner. `send`, batches, transactions, `explain` and the backfill all start here.

use std::borrow::Cow;

use super::builder::{PlanBuilder, Planning};
use super::step::{Guard, ItemWrite};
use super::{GuardReason, KnownState, PlanStop, PutMode, ReadScope, Step, WriteKind, WriteSpec};
use super::{conditions, key_split, markers, or_create, put, returned, update};
use crate::design::ItemKind;
use crate::expressions::Expr;
use crate::keys::time::WallTime;
use crate::mapping::DecodeBuffers;
use crate::{ErrorKind, Result};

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
        match (self.plan(now, &KnownState::default()), &self.kind) {
            (Err(PlanStop::Failed(error)), _) => Err(error),
            // The keys and the sizes of a put's items do not depend on what it overwrites.
            (Err(PlanStop::NeedsRead(_)), WriteKind::Put(mode, entity)) => {
                let kind = WriteKind::Put(PutMode::Upsert, entity.clone());
                let upsert = Self { split: self.split.clone(), ..Self::new(self.model, self.key.clone(), kind) };
                let Err(PlanStop::Failed(error)) = upsert.plan(now, &KnownState::missing()) else { return Ok(()) };
                // A `replace` may keep a stored value that would be refused as a new one.
                let may_be_stored = error.kind() == ErrorKind::InvalidValue && !matches!(mode, PutMode::Upsert);
                if may_be_stored { Ok(()) } else { Err(error) }
            }
            _ => Ok(()),
        }
    }

    /// A plan that checks the head, and that DynamoDB is sure to refuse.
    pub(crate) fn impossible_plan(&self) -> WritePlan<'_> {
        let guards = vec![Guard::new(GuardReason::CallersCondition, Expr::FALSE)];
        let step = Step { item: ItemKind::Head, key: Cow::Borrowed(&self.key), write: ItemWrite::Check, guards };
        WritePlan { steps: vec![step], returned: None }
    }
}

fn plan_delete(builder: &mut PlanBuilder) -> Planning {
    for item in builder.model.design.item_kinds().filter(|item| !matches!(item, ItemKind::Marker(_))) {
        builder.step(item)?.write = ItemWrite::Delete;
    }
    markers::replace_all(builder, None, None)
}
