//! The conditional write that puts one item's index keys right.

use bumpalo::Bump;
use futures_util::{StreamExt as _, TryStreamExt as _, stream};

use super::checkpoint::Checkpoint;
use crate::codec::wire::Attributes;
use crate::codec::{Found, Model, Piece, Scratch};
use crate::keys::PrimaryKey;
use crate::requests::{Body, Call, Clause, Parameters, Resend, Verb};
use crate::tooling::sweep::keys::{IndexCheck, Repair};
use crate::tooling::sweep::pace::Pace;
use crate::tooling::sweep::run::{Progress, Run, Visitor};
use crate::tooling::sweep::summary::{Finding, FindingKind, Suspect, Visited};
use crate::transport::{Failure, Refusal, Reply};
use crate::{ErrorKind, Result};

/// For each segment.
const WRITES_AT_ONCE: usize = 8;

pub(super) struct Repairer {
    pub is_dry: bool,
    pub discards_unknown: bool,
    pub writes: Pace,
    pub checkpoint: Option<Checkpoint>,
}

/// What to write to an item, and what will be wrong with it even then.
#[derive(Default)]
struct Verdict {
    repair: Option<Repair>,
    findings: Vec<Finding>,
}

impl Visitor for Repairer {
    async fn visit(&self, run: &Run, page: Reply) -> Result<Visited> {
        let handle = &run.ground.handle;
        let mut heads = Vec::new();
        for item in page.items().iter().flatten() {
            let key = item.key(handle.design.primary).ok_or_else(|| handle.keyless())?;
            if let Some((model, Piece::Head)) = Piece::of(run.ground.models, &key) {
                heads.push((model, key.to_key(), *item));
            }
        }
        let repairs = (0..heads.len()).map(|at| Box::pin(self.repair(run, heads[at].0, &heads[at].1, heads[at].2)));
        let mut repairs = stream::iter(repairs).buffer_unordered(WRITES_AT_ONCE);
        let mut all = Visited::default();
        while let Some(one) = repairs.try_next().await? {
            all.repaired += one.repaired;
            all.findings.extend(one.findings);
        }
        Ok(all)
    }

    fn passed(&self, progress: &Progress) -> Result<()> {
        self.checkpoint.as_ref().map_or(Ok(()), |checkpoint| checkpoint.save(progress))
    }
}

impl Repairer {
    async fn repair(
        &self,
        run: &Run,
        model: &'static Model,
        key: &PrimaryKey,
        head: Attributes<'_>,
    ) -> Result<Visited> {
        let handle = &run.ground.handle;
        let suspect = Suspect { schema: handle.design.primary, model: Some(model), key };
        let unrepairable =
            |why: String| Visited { repaired: 0, findings: vec![suspect.finding(FindingKind::Unrepairable, why)] };
        let mut verdict = self.judge(run, model, suspect, head);
        let mut backoff = handle.backoff();
        let mut may_be_applied = false;
        loop {
            let Verdict { repair, findings } = verdict;
            let Some(repair) = repair else { return Ok(Visited { repaired: may_be_applied.into(), findings }) };
            let sent = if self.is_dry { Ok(()) } else { self.send(run, model, key, &repair).await };
            let stored = match sent {
                Ok(()) => return Ok(Visited { repaired: 1, findings }),
                Err(Failure { refusal: Refusal::Conditions(mut failed), in_doubt, .. }) => {
                    may_be_applied |= in_doubt;
                    failed.pop().and_then(|(_, stored)| stored)
                }
                // One item that the service refuses, as it does one that would outgrow the limit, must not stop the rest.
                Err(Failure { refusal: Refusal::Mismatch, error, .. }) if error.kind() == ErrorKind::Service => {
                    return Ok(unrepairable(error.to_string()));
                }
                Err(failure) => return Err(handle.diagnose(failure).await),
            };
            // The refusal brings the item as it is now, or none if it has been deleted.
            let judge = |stored| self.judge(run, model, suspect, Attributes::from_sdk(&stored, &Bump::new()));
            verdict = stored.map(judge).unwrap_or_default();
            if verdict.repair.is_some() && !backoff.wait().await {
                return Ok(unrepairable("other writers kept changing it".to_owned()));
            }
        }
    }

    async fn send(&self, run: &Run, model: &'static Model, key: &PrimaryKey, repair: &Repair) -> Result<(), Failure> {
        let handle = &run.ground.handle;
        let attributes = key.members(handle.design.primary).into();
        let mut update = Parameters { attributes, ..Parameters::new(Verb::Update, &handle.name) };
        update.clauses.push((Clause::Update, update.placeholders.update(&repair.actions)));
        update.test(Clause::Condition, &repair.condition);
        self.writes.turn(run.ground.meter.write_units()).await;
        let call = Call { entity: model.design.name, resend: Resend::AsIdempotent, body: Body::Single(update) };
        handle.call(&call).await.map(drop)
    }

    fn judge(&self, run: &Run, model: &'static Model, suspect: Suspect<'_>, head: Attributes<'_>) -> Verdict {
        if model.ttl.is_some() && model.is_expired(head, run.ground.handle.transport.now()) {
            return Verdict::default();
        }
        let scratch = Scratch::default();
        let found = Found { model, head, chunks: &[], scratch: &scratch };
        let verdict = IndexCheck::of(found, suspect).and_then(|mut check| {
            // An item that does not decode would fail every query of the index that reaches it. Index keys
            // depend on the head alone, so chunks are not read for this.
            if !check.is_sound() && !model.is_chunked() {
                (run.ground.decodes)(found)?;
            }
            let before = self.is_dry.then(|| check.findings(suspect));
            let repair = check.take_repair(self.discards_unknown)?;
            Ok(Verdict { repair, findings: before.unwrap_or_else(|| check.findings(suspect)) })
        });
        verdict.unwrap_or_else(|error| {
            let finding = match error.kind() {
                ErrorKind::Decode => suspect.undecodable(&error),
                _ => suspect.finding(FindingKind::Unrepairable, error),
            };
            Verdict { repair: None, findings: vec![finding] }
        })
    }
}
