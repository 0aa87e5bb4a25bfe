//! From a [`Draft`] to writes of items. `send`, batches, transactions and `explain` all start here.
//!
//! Planning does no I/O. It starts from an empty [`Snapshot`], and halts where it needs the stored
//! entity; the caller reads that and plans again. Whatever a plan took from the snapshot, or took
//! for granted without one, is a guard on its steps, so a stale plan fails and writes nothing.

mod aliases;
mod chunks;
mod indexes;
mod inputs;
mod markers;
mod outcome;
mod put;
mod step;
mod update;

use std::borrow::Cow;

use bumpalo::Bump;

pub(crate) use step::{Cause, Op, Step, Target};

use super::{Draft, Intent, Mode, Returning};
use crate::codec::wire::{Attributes, Json, Value};
use crate::codec::{Found, Model, Scratch};
use crate::error::error;
use crate::expressions::{Action, Comparator, Expr, Route};
use crate::keys::time::Instant;
use crate::{Error, Result};

#[derive(Debug, Default)]
pub(crate) struct Plan<'d> {
    pub steps: Vec<Step<'d>>,
    /// The entity to return, where the service will not send it.
    pub outcome: Option<Snapshot>,
}

/// What is known of the stored entity.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    pub read: Option<Need>,
    /// Each item is a map. An expired one is here too.
    pub head: Option<Json>,
    pub chunks: Vec<Option<Json>>,
    /// The unique values whose old marker turned out to be another entity's.
    pub foreign: Vec<usize>,
}

/// How much of the stored entity a plan needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Head,
    Whole,
}

#[derive(Debug)]
pub(crate) enum Halt {
    Read(Need),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Planned<T = ()> = Result<T, Halt>;

impl Draft {
    pub(crate) fn plan(&self, now: Instant, snapshot: &Snapshot) -> Planned<Plan<'_>> {
        let scratch = Scratch::default();
        let mut planner = Planner::new(self, now, snapshot, &scratch);
        match &self.intent {
            Intent::Update(actions, Some(start)) if snapshot.read.is_some() && planner.live()?.is_none() => {
                return planner.create_from(start, actions);
            }
            Intent::Put(mode, image) => planner.put(*mode, image)?,
            Intent::Update(actions, _) => planner.update(actions)?,
            Intent::Delete => planner.delete()?,
            Intent::Check if self.condition.is_none() => planner.require_live(),
            Intent::Check | Intent::Nothing => {}
        }
        planner.add_callers_guards()?;
        let outcome = planner.outcome()?;
        planner.steps.iter().try_for_each(|step| step.check_size(self))?;
        Ok(Plan { steps: planner.steps, outcome })
    }

    /// Fails where the write cannot succeed, whatever is stored.
    pub(crate) fn validate(&self, now: Instant) -> Result<()> {
        let planned = match self.plan(now, &Snapshot::default()) {
            // What a put writes does not depend on what it overwrites.
            Err(Halt::Read(_)) if matches!(self.intent, Intent::Put(..)) => {
                self.plan(now, &Snapshot::of(None, Need::Whole))
            }
            planned => planned,
        };
        if let Err(Halt::Failed(error)) = planned { Err(error) } else { Ok(()) }
    }

    /// Whether sending it again cannot apply it twice. A version check sees to that by itself.
    pub(crate) fn is_idempotent(&self) -> bool {
        if self.version.is_some() {
            return true;
        }
        let builds_on_itself = match &self.intent {
            Intent::Update(actions, _) => self.model.version.is_some() || !actions.iter().all(Action::is_idempotent),
            _ => false,
        };
        // A second attempt would return what the first has written.
        !builds_on_itself && self.returning != Some(Returning::Old)
    }
}

impl Plan<'_> {
    /// Whether it is one plain operation, and not a transaction.
    pub(crate) fn is_single(&self, draft: &Draft) -> bool {
        step::is_single(&self.steps, draft)
    }
}

impl Snapshot {
    pub(crate) fn of(found: Option<Found<'_>>, read: Need) -> Self {
        let item = |item| Json::of(Value::Map(item));
        let chunks = found.iter().flat_map(|found| found.chunks).map(|chunk| chunk.map(item)).collect();
        Self { read: Some(read), head: found.map(|found| item(found.head)), chunks, foreign: Vec::new() }
    }

    pub(crate) fn found<'a>(&'a self, model: &'static Model, scratch: &'a Scratch) -> Option<Found<'a>> {
        let head = self.head.as_ref()?;
        let arena = &scratch.arena;
        let chunks: Vec<_> = self.chunks.iter().map(|chunk| Some(chunk.as_ref()?.attributes(arena))).collect();
        Some(Found { model, head: head.attributes(arena), chunks: arena.alloc_slice_copy(&chunks), scratch })
    }
}

struct Planner<'d, 's> {
    draft: &'d Draft,
    model: &'static Model,
    now: Instant,
    snapshot: &'s Snapshot,
    stored: Option<Found<'s>>,
    scratch: &'s Scratch,
    steps: Vec<Step<'d>>,
}

impl<'d, 's> Planner<'d, 's> {
    fn new(draft: &'d Draft, now: Instant, snapshot: &'s Snapshot, scratch: &'s Scratch) -> Self {
        Self {
            draft,
            model: draft.model,
            now,
            snapshot,
            stored: snapshot.found(draft.model, scratch),
            scratch,
            steps: Vec::new(),
        }
    }

    fn arena(&self) -> &'s Bump {
        &self.scratch.arena
    }

    fn has_read(&self, need: Need) -> bool {
        self.snapshot.read.is_some_and(|read| read >= need || !self.model.is_chunked())
    }

    /// The stored entity, expired or not.
    fn stored(&self, need: Need) -> Planned<Option<Found<'s>>> {
        if self.has_read(need) { Ok(self.stored) } else { Err(Halt::Read(need)) }
    }

    fn live(&self) -> Planned<Option<Found<'s>>> {
        Ok(self.stored(Need::Head)?.filter(|found| !self.model.is_expired(found.head, self.now)))
    }

    /// The stored entity, without which the write fails.
    fn existing(&self, need: Need) -> Planned<Found<'s>> {
        self.stored(need)?;
        self.live()?.ok_or_else(|| Cause::Missing.error(self.draft).into())
    }

    /// One stored item. A missing chunk has no attributes.
    fn item(&self, target: Target) -> Planned<Attributes<'s>> {
        Ok(match target {
            Target::Chunk(chunk) => {
                self.existing(Need::Whole)?.chunks.get(chunk).copied().flatten().unwrap_or_default()
            }
            _ => self.existing(Need::Head)?.head,
        })
    }

    /// The step on the head or on a chunk. A new one only checks.
    fn step(&mut self, target: Target) -> Result<&mut Step<'d>> {
        let position = if let Some(position) = self.steps.iter().position(|step| step.target == target) {
            position
        } else {
            let key = match target {
                Target::Chunk(chunk) => Cow::Owned(self.model.chunk_key(&self.draft.key.borrowed(), chunk)?),
                _ => Cow::Borrowed(&self.draft.key),
            };
            self.steps.push(Step { target, key, op: Op::Check, guards: Vec::new() });
            self.steps.len() - 1
        };
        Ok(&mut self.steps[position])
    }

    fn guard(&mut self, target: Target, cause: Cause, condition: Expr) -> Result<()> {
        self.step(target).map(|step| step.guard(cause, condition))
    }

    fn guard_head(&mut self, cause: Cause, condition: Expr) {
        // The head's key is at hand, so its step cannot fail.
        let _ = self.guard(Target::Head, cause, condition);
    }

    /// Makes the plan depend on a stored value, or on its absence.
    fn pin(&mut self, target: Target, item: Attributes<'_>, route: Route) -> Result<()> {
        let value = route.find(item).map(Json::of);
        self.guard(target, Cause::Stale, Expr::is(route, value))
    }

    /// The version after this one, as canonical text and as serde writes it, unless its type has no more.
    fn next_version(&self, field: usize, version: &str) -> Option<(String, Json)> {
        let next = version.parse::<i128>().ok()?.checked_add(1)?.to_string();
        let json = self.model.json_of(field, &next).ok()?;
        Some((next, json))
    }

    fn exists(&self) -> Expr {
        Expr::Exists(Route::attribute(self.model.design.table.primary.partition.name))
    }

    fn is_expired(&self) -> Expr {
        let is_due =
            |ttl| Expr::compare(Route::field(self.model, ttl), Comparator::AtMost, Json::integer(self.now.seconds()));
        self.model.ttl.map_or(Expr::FALSE, is_due)
    }

    fn is_live(&self) -> Expr {
        self.exists().and(self.is_expired().not())
    }

    fn is_vacant(&self) -> Expr {
        self.exists().not().or(self.is_expired())
    }

    /// With `or_create`, a missing entity is only a reason to plan again.
    fn when_missing(&self) -> Cause {
        if matches!(self.draft.intent, Intent::Update(_, Some(_))) { Cause::Stale } else { Cause::Missing }
    }

    fn require_live(&mut self) {
        self.guard_head(self.when_missing(), self.is_live());
    }

    fn delete(&mut self) -> Planned {
        self.step(Target::Head)?.op = Op::Delete;
        for chunk in 0..self.model.design.chunks.len() {
            self.step(Target::Chunk(chunk))?.op = Op::Delete;
        }
        self.replace_markers(&|_, _| false, None)
    }

    /// Adds `if_version` and `when`. Each part of a condition goes to the item that it reads.
    fn add_callers_guards(&mut self) -> Planned {
        if matches!(self.draft.intent, Intent::Nothing) && self.draft.condition.is_none() {
            return Ok(());
        }
        if let Some((field, version)) = self.model.version.zip(self.draft.version.as_deref()) {
            let route = Route::field(self.model, field);
            // An item from before the field was added has the default.
            let unversioned = if version == "0" { Expr::missing(route.clone()) } else { Expr::FALSE };
            let stored = self.stored_form(field, version)?;
            if !matches!(self.draft.intent, Intent::Put(Mode::Create, _)) {
                self.require_live();
            }
            self.guard_head(Cause::Version, Expr::is(route, Some(stored)).or(unversioned));
        }
        for part in self.draft.condition.iter().flat_map(|condition| Expr::clone(condition).conjuncts()) {
            let routes = part.routes();
            let chunk = routes.first().and_then(|route| route.chunk);
            if routes.iter().any(|route| route.chunk != chunk) {
                let name = self.model.design.name;
                return Err(error!(InvalidRequest, "a condition on {name} joins fields of different items with `or` or `not`, which DynamoDB cannot test").into());
            }
            // An expired entity is not there, so no condition may pass on its account.
            let part = match self.model.ttl {
                None => part,
                Some(_) if part.holds(Attributes::default(), self.arena()) => part.or(self.is_expired()),
                Some(_) => part.and(self.is_expired().not()),
            };
            self.guard(Target::of(chunk), Cause::Caller, part)?;
        }
        Ok(())
    }
}
