//! What to make of a failed condition: the caller's error, or what the next plan has to know.

use bumpalo::Bump;

use crate::codec::wire::{Attributes, Json, Value};
use crate::keys::time::Instant;
use crate::requests::{Cause, Draft, Need, Plan, Snapshot, Target};
use crate::{Error, Item, Result};

/// A step whose condition failed.
pub(super) struct Refused {
    /// That of its write.
    pub position: usize,
    target: Target,
    cause: Cause,
    item: Option<Item>,
    source: Error,
}

impl Refused {
    /// In the order of their writes, and each write's by cause.
    pub(super) fn all(failed: Vec<(usize, Option<Item>)>, plans: &[Plan<'_>], source: &Error) -> Result<Vec<Self>> {
        let steps: Vec<_> = plans
            .iter()
            .enumerate()
            .flat_map(|(position, plan)| plan.steps.iter().map(move |step| (position, step)))
            .collect();
        let refused = |(at, item): (usize, Option<Item>)| {
            let ((position, step), arena) = (*steps.get(at)?, Bump::new());
            let cause =
                step.cause(item.as_ref().map(|item| Attributes::from_sdk(item, &arena)).unwrap_or_default(), &arena);
            Some(Self { position, target: step.target, cause, item, source: source.clone() })
        };
        let mut all: Vec<_> = failed.into_iter().map(refused).collect::<Option<_>>().ok_or_else(|| source.clone())?;
        all.sort_by(|a, b| (a.position, &a.cause).cmp(&(b.position, &b.cause)));
        Ok(all)
    }

    /// The first refusal that no other plan can get past. What a stale plan fails on may pass in a fresh one.
    pub(super) fn first_final(all: &[Self]) -> Option<&Self> {
        all.chunk_by(|a, b| a.position == b.position).find(|write| !write.iter().any(Self::is_passing))?.first()
    }

    /// Whether another plan may get past it.
    fn is_passing(&self) -> bool {
        matches!(self.cause, Cause::Stale | Cause::Foreign(_))
    }

    pub(super) fn error(&self, draft: &Draft, now: Instant) -> Error {
        let error = self.cause.error(draft);
        let is_live = |item: &Item| !draft.model.is_expired(Attributes::from_sdk(item, &Bump::new()), now);
        let stored = self.item.clone().filter(|item| self.target != Target::Marker && is_live(item));
        self.source.clone().restated(error.kind(), error.to_string()).with_stored(stored)
    }

    /// Brings a snapshot up to date, or says what has to be read for that. The item that came with the
    /// refusal saves the read, until a wait has made it old.
    pub(super) fn learn(&self, snapshot: &mut Snapshot, is_fresh: bool) -> Option<(usize, Need)> {
        match (&self.cause, self.target) {
            (Cause::Foreign(unique), _) => snapshot.foreign.push(*unique),
            (Cause::Stale, Target::Head) if is_fresh && snapshot.chunks.is_empty() => {
                let head =
                    self.item.as_ref().map(|item| Json::of(Value::Map(Attributes::from_sdk(item, &Bump::new()))));
                *snapshot = Snapshot { read: Some(Need::Head), head, ..Snapshot::default() };
            }
            (Cause::Stale, Target::Head) => return Some((self.position, snapshot.read.unwrap_or(Need::Head))),
            (Cause::Stale, _) => return Some((self.position, Need::Whole)),
            _ => {}
        }
        None
    }
}
