//! Sends a transaction under a token that the caller chose, though it may have to be planned again.
//!
//! DynamoDB may tie a token to the first request that it sees, even one that it cancels. Another plan then needs another
//! token, while a repeat of the whole transaction starts from the caller's token again. Two rules keep that repeat from
//! being applied too. The first plan is never one that is stale from the start, since the write could make it good.
//! And another token is used only when the service has shown that a cancelled plan holds the present one.

use super::commit::read_known_states;
use super::request::send_plans;
use super::{Commit, PendingWrite};
use crate::keys::time::WallTime;
use crate::plan::digest;
use crate::plan::write::{KnownState, PlanStop, ReadScope, WritePlan};
use crate::transport::{Failure, FailureKind, Response};
use crate::{Error, Result};

pub(super) struct CallersToken<'w> {
    /// The caller's token, or one that follows from it.
    text: String,
    /// The plans that need no read, if they are not the ones to send. An earlier copy of the transaction may have sent them.
    unread: Option<Vec<WritePlan<'w>>>,
    /// The first plans that were cancelled under `text`.
    cancelled: Option<Vec<WritePlan<'w>>>,
}

impl<'w> CallersToken<'w> {
    /// Reads each entity of which a first plan would assume something, and keeps what was read where that is not so.
    ///
    /// A plan whose assumptions hold is left as it is, so that a repeat of the transaction is the very same request.
    pub(super) async fn prepare(text: &str, writes: &mut [PendingWrite<'w>], now: WallTime) -> Result<Self> {
        let unread: Vec<_> = writes.iter().map(|write| write.spec.plan(now, &write.known).ok()).collect();
        loop {
            let reads = writes.iter().enumerate().filter_map(|(at, write)| Some((at, scope_to_read(write, now)?)));
            let reads: Vec<_> = reads.collect();
            if reads.is_empty() {
                break;
            }
            read_known_states(writes, reads).await?;
        }
        for (write, plan) in writes.iter_mut().zip(&unread) {
            if plan.as_ref().is_some_and(|plan| !plan.steps.iter().any(|step| step.is_stale(&write.known))) {
                write.known = KnownState::default();
            }
        }
        let unread = unread.into_iter().collect::<Option<_>>().filter(|_| has_read(writes));
        Ok(Self { text: text.to_owned(), unread, cancelled: None })
    }

    pub(super) async fn send(&mut self, commit: &Commit<'_, 'w>, plans: &[WritePlan<'w>]) -> Sent {
        let sent = send_plans(commit, plans, Some(&self.text)).await;
        let earlier = self.cancelled.as_ref().or(self.unread.as_ref());
        let (Err(Failure { kind: FailureKind::TokenReused, .. }), Some(earlier)) = (&sent, earlier) else {
            return sent;
        };
        // The token is tied to the earlier plans, unless another copy of the transaction has sent yet others.
        let sent = send_plans(commit, earlier, Some(&self.text)).await;
        if !is_cancelled(&sent) {
            return sent;
        }
        *self = Self { text: format!("{:032x}", digest(self.text.as_bytes())), unread: None, cancelled: None };
        send_plans(commit, plans, Some(&self.text)).await
    }

    pub(super) fn note_cancelled(&mut self, plans: Vec<WritePlan<'w>>) {
        self.cancelled.get_or_insert(plans);
    }

    /// The outcome where no plan can be made from what was read. That may be because an earlier copy of the transaction
    /// was applied, which only a request under its token can show.
    pub(super) async fn settle(&self, commit: &Commit<'_, 'w>, error: Error) -> Sent {
        if self.cancelled.is_some() || !has_read(commit.writes) {
            return Err(error.into());
        }
        let impossible = [commit.writes[0].spec.impossible_plan()];
        let sent = send_plans(commit, self.unread.as_deref().unwrap_or(&impossible), Some(&self.text)).await;
        if is_cancelled(&sent) { Err(error.into()) } else { sent }
    }
}

type Sent = Result<Option<Response>, Failure>;

fn is_cancelled(sent: &Sent) -> bool {
    matches!(sent, Err(Failure { kind: FailureKind::ConditionsFailed(_), may_be_applied: false, .. }))
}

fn has_read(writes: &[PendingWrite<'_>]) -> bool {
    writes.iter().any(|write| write.known.scope.is_some())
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
