//! Sends a transaction under a token that the caller chose, though it may have to be planned again.
//!
//! DynamoDB may tie a token to the first request that it sees, even one that it cancels. Another plan then needs another
//! token, while a repeat of the whole transaction starts from the caller's token again. Two rules keep that repeat from
//! being applied too. The first plan is never one that is stale from the start, since the write could make it good.
//! And another token is used only when the service has shown that a cancelled plan holds the present one.

use sha2::{Digest as _, Sha256};

use super::commit::read_known_states;
use super::request::send_plans;
use super::{Commit, PendingWrite};
use crate::Result;
use crate::keys::time::WallTime;
use crate::plan::write::{KnownState, PlanStop, ReadScope, WritePlan};
use crate::transport::{Failure, FailureKind, Response};

pub(crate) struct CallersToken<'w> {
    /// The caller's token, or one that follows from it.
    text: String,
    /// The first plans that were cancelled under `text`.
    cancelled: Option<Vec<WritePlan<'w>>>,
}

impl<'w> CallersToken<'w> {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), cancelled: None }
    }

    /// A number that follows from a token, and is the same in every process.
    pub(crate) fn digest(text: &str) -> u128 {
        Sha256::digest(text).iter().take(16).fold(0, |digest, byte| digest << 8 | u128::from(*byte))
    }

    pub(super) async fn send(
        &mut self,
        commit: &Commit<'_, 'w>,
        plans: &[WritePlan<'w>],
    ) -> Result<Option<Response>, Failure> {
        let sent = send_plans(commit, plans, Some(&self.text)).await;
        let (Err(Failure { kind: FailureKind::TokenReused, .. }), Some(cancelled)) = (&sent, &self.cancelled) else {
            return sent;
        };
        // Another copy of the transaction may have taken the token meanwhile. The cancelled plans then differ too.
        match send_plans(commit, cancelled, Some(&self.text)).await {
            Err(Failure { kind: FailureKind::ConditionsFailed(_), may_be_applied: false, .. }) => {
                *self = Self::new(&format!("{:032x}", Self::digest(&self.text)));
                send_plans(commit, plans, Some(&self.text)).await
            }
            settled => settled,
        }
    }

    pub(super) fn note_cancelled(&mut self, plans: Vec<WritePlan<'w>>) {
        self.cancelled.get_or_insert(plans);
    }
}

/// Reads each entity of which a first plan would assume something, and keeps what was read where that is not so.
///
/// A plan whose assumptions hold is left as it is, so that a repeat of the transaction is the very same request.
pub(super) async fn check_assumptions(writes: &mut [PendingWrite<'_>], now: WallTime) -> Result<()> {
    let unread: Vec<_> = writes.iter().map(|write| write.spec.plan(now, &write.known).ok()).collect();
    loop {
        let reads =
            writes.iter().enumerate().filter_map(|(position, write)| Some((position, scope_to_read(write, now)?)));
        let reads: Vec<_> = reads.collect();
        if reads.is_empty() {
            break;
        }
        read_known_states(writes, reads).await?;
    }
    for (write, plan) in writes.iter_mut().zip(unread) {
        if plan.is_some_and(|plan| !plan.steps.iter().any(|step| step.is_stale(&write.known))) {
            write.known = KnownState::default();
        }
    }
    Ok(())
}

/// The read that a write still needs, to be planned or to show whether its plan's assumptions hold.
fn scope_to_read(write: &PendingWrite<'_>, now: WallTime) -> Option<ReadScope> {
    let scope = match write.spec.plan(now, &write.known) {
        Ok(plan) => {
            plan.steps.iter().filter(|step| step.assumes_something()).map(|step| ReadScope::showing(step.item)).max()
        }
        Err(PlanStop::NeedsRead(scope)) => Some(scope),
        Err(PlanStop::Failed(_)) => None,
    };
    scope.filter(|_| scope > write.known.scope)
}
