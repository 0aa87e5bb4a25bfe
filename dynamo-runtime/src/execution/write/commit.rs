//! The conditional-write loop: plan, read what the plan needs, send it, and plan again if it had gone stale.
//!
//! A single write, a transaction and a backfill's repair all run this loop.

use std::cmp::Reverse;

use futures_util::future::try_join_all;

use super::refusal::Refusal;
use super::request::send_plans;
use super::token::CallersToken;
use crate::execution::read::{Responses, get::get_stored};
use crate::execution::{Table, TableHandle, diagnose};
use crate::keys::time::WallTime;
use crate::mapping::{DecodeBuffers, Entity, SameTable, StoredEntity};
use crate::plan::write::{KnownState, PlanStop, ReadScope, WriteKind};
use crate::plan::{ReturnValues, WriteSpec};
use crate::requests::{AnyWrite, Write};
use crate::transport::{Failure, FailureKind, Response};
use crate::{Error, ErrorKind, Result};

impl<E: Entity, V, R> Write<E, V, R> {
    /// Sends the write.
    ///
    /// A write that fails has written nothing, with two exceptions. After
    /// [`OutcomeUnknown`](ErrorKind::OutcomeUnknown) it may have been applied. And if the entity that it was asked to
    /// return does not decode, it has been applied.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let create = order(1).create();
    /// assert_eq!(Order::query("ann").consistent().count(&orders).await?, 0);
    ///
    /// create.send(&orders).await?;
    /// assert_eq!(Order::query("ann").consistent().count(&orders).await?, 1);
    #[doc = example!(end)]
    /// ```
    pub async fn send<D>(self, table: &Table<D>) -> Result<R>
    where
        E::Table: SameTable<D>,
    {
        let write = self.spec?;
        let committed = send_alone(&table.handle, &write).await?;
        let buffers = DecodeBuffers::default();
        (self.decode)(committed.returned_entity(&write, &buffers))
            .map_err(|error| error.prefixed("the write was applied, but "))
    }
}

impl<T> AnyWrite<T> {
    /// Sends the write, as [`Write::send`] does.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// for write in [order(1).create().into_any(), Order::update("ann", 1).add(|o| o.total, 5).into_any()] {
    ///     write.send(&orders).await?;
    /// }
    /// assert_eq!(Order::get("ann", 1).consistent().send(&orders).await?.unwrap().total, 15);
    #[doc = example!(end)]
    /// ```
    pub async fn send<D>(self, table: &Table<D>) -> Result<()>
    where
        T: SameTable<D>,
    {
        send_alone(&table.handle, &self.spec?).await.map(drop)
    }
}

/// A write, its table, and what is known so far of the entity that it writes.
pub(crate) struct PendingWrite<'a> {
    pub table: &'a TableHandle,
    pub spec: &'a WriteSpec,
    pub known: KnownState,
}

/// How the caller asked for the writes.
#[derive(Clone, Copy)]
pub(crate) enum CommitMode<'a> {
    /// As one write, which is sent as a transaction only if it has several steps.
    Single,
    Transaction {
        token: Option<&'a str>,
    },
}

/// What came of writes that were applied.
pub(crate) struct Committed {
    /// This is `None` where there was nothing to send.
    response: Option<Response>,
    /// The entity to return, where the planner worked it out.
    returned: Option<KnownState>,
    planned_at: WallTime,
    /// Whether the last plan was sent, or an earlier plan may have been applied.
    #[cfg_attr(not(feature = "tooling"), allow(dead_code))]
    pub has_written: bool,
}

impl Committed {
    fn returned_entity<'a>(&'a self, write: &WriteSpec, buffers: &'a DecodeBuffers) -> Option<StoredEntity<'a>> {
        let entity = match &self.returned {
            Some(returned) => returned.entity(write.model, buffers)?,
            None => StoredEntity::of_head(write.model, (*self.response.as_ref()?.items().first()?)?, buffers),
        };
        let was_expired =
            write.returning == Some(ReturnValues::Old) && write.model.is_expired(entity.head, self.planned_at);
        (!was_expired).then_some(entity)
    }
}

pub(crate) async fn send_alone(table: &TableHandle, spec: &WriteSpec) -> Result<Committed> {
    let writes = &mut [PendingWrite { table, spec, known: KnownState::default() }];
    Commit { sender: table, writes, mode: CommitMode::Single }.apply().await
}

/// Writes that are applied together or not at all.
pub(crate) struct Commit<'a, 'w> {
    /// The handle whose SDK client and retry settings are used.
    pub sender: &'a TableHandle,
    pub writes: &'a mut [PendingWrite<'w>],
    pub mode: CommitMode<'a>,
}

impl Commit<'_, '_> {
    /// Applies the writes, and turns a failure into the error that the caller sees.
    pub(crate) async fn apply(mut self) -> Result<Committed> {
        match self.try_apply().await {
            Ok(committed) => Ok(committed),
            Err(Failure { may_be_applied: true, error, .. }) => {
                let subject = match self.writes {
                    [only] => format!("the write to {}", only.spec.subject()),
                    _ => "the transaction".to_owned(),
                };
                let doubt = format!("{subject} may or may not have been applied, and was not applied twice: ");
                Err(error.prefixed(doubt).with_kind(ErrorKind::OutcomeUnknown))
            }
            Err(failure) => {
                let mut tables: Vec<_> = self.writes.iter().map(|write| write.table).collect();
                tables.dedup_by_key(|table| table.name.clone());
                Err(diagnose(tables, failure).await)
            }
        }
    }

    /// Runs the loop. Afterwards each write's `known` is the state that its last plan was made from.
    pub(crate) async fn try_apply(&mut self) -> Result<Committed, Failure> {
        let Self { sender, mode, .. } = *self;
        let numbered = |position: usize, error: Error| {
            if matches!(mode, CommitMode::Single) { error } else { error.in_request(position) }
        };
        let mut backoff = sender.backoff();
        let mut has_been_refused = false;
        let mut may_have_written = false;
        let mut token = None;
        if let CommitMode::Transaction { token: Some(text) } = mode {
            token = Some(Box::pin(CallersToken::prepare(text, self.writes, sender.transport.now())).await?);
        }
        loop {
            let now = sender.transport.now();
            let mut plans = Vec::with_capacity(self.writes.len());
            let mut reads = Vec::new();
            for (position, write) in self.writes.iter().enumerate() {
                match write.spec.plan(now, &write.known) {
                    Ok(plan) => plans.push(plan),
                    Err(PlanStop::NeedsRead(scope)) => reads.push((position, scope)),
                    Err(PlanStop::Failed(error)) => {
                        let error = numbered(position, error);
                        let Some(token) = &token else { return Err(error.into()) };
                        let response = Box::pin(token.settle(self, error)).await?;
                        return Ok(Committed { response, returned: None, planned_at: now, has_written: true });
                    }
                }
            }
            if reads.is_empty() {
                let sent = match &mut token {
                    Some(token) => Box::pin(token.send(self, &plans)).await,
                    None => send_plans(self, &plans, None).await,
                };
                let refusals = match sent {
                    Ok(response) => {
                        let has_written = may_have_written || response.is_some();
                        let returned = plans.pop().and_then(|plan| plan.returned);
                        return Ok(Committed { response, returned, planned_at: now, has_written });
                    }
                    // A write that may have been applied must not be planned again. Only a repair is safe to repeat, since
                    // the next plan sees whether it is still needed.
                    Err(Failure { kind: FailureKind::ConditionsFailed(failed), error, may_be_applied })
                        if !may_be_applied || matches!(self.writes[0].spec.kind, WriteKind::Repair(_)) =>
                    {
                        may_have_written |= may_be_applied;
                        Refusal::all(failed, &plans, &error)?
                    }
                    Err(failure) => return Err(failure),
                };
                let give_up = |refusal: &Refusal| {
                    Err(numbered(refusal.position, refusal.error(self.writes[refusal.position].spec, now)).into())
                };
                if let Some(refusal) = Refusal::first_final(&refusals) {
                    return give_up(refusal);
                }
                // The first stale plan is made again at once. Each later one waits, so that the writers spread out.
                if has_been_refused && !backoff.wait().await {
                    return give_up(&refusals[0]);
                }
                has_been_refused = true;
                if let Some(token) = &mut token {
                    token.note_cancelled(plans);
                }
                // A stale head is sorted before a foreign marker. In reverse it is learned last, which also clears the
                // foreign markers that were recorded for the old head.
                for refusal in refusals.into_iter().rev() {
                    let position = refusal.position;
                    let read = refusal.learn(&mut self.writes[position].known, !backoff.has_waited());
                    reads.extend(read.map(|scope| (position, scope)));
                }
            }
            Box::pin(read_known_states(self.writes, reads)).await?;
        }
    }
}

/// Reads the entities of the writes at these positions consistently, with one batch for each table.
pub(super) async fn read_known_states(
    writes: &mut [PendingWrite<'_>],
    mut reads: Vec<(usize, ReadScope)>,
) -> Result<()> {
    reads.sort_unstable_by_key(|(position, scope)| (*position, Reverse(*scope)));
    reads.dedup_by_key(|(position, _)| *position);
    let by_table = reads.chunk_by(|a, b| std::ptr::eq(writes[a.0].table, writes[b.0].table));
    let batches: Vec<_> = by_table.map(|reads| read_from_one_table(writes, reads)).collect();
    for ((position, _), known) in reads.iter().zip(try_join_all(batches).await?.into_iter().flatten()) {
        writes[*position].known = known;
    }
    Ok(())
}

async fn read_from_one_table(writes: &[PendingWrite<'_>], reads: &[(usize, ReadScope)]) -> Result<Vec<KnownState>> {
    let gets: Vec<_> = reads.iter().map(|(position, scope)| writes[*position].spec.get_spec_for(*scope)).collect();
    let mut responses = Responses::new(writes[reads[0].0].table);
    let entities = get_stored(&mut responses, &gets).await?;
    let known = entities.into_iter().zip(reads).map(|(entity, (_, scope))| {
        entity.map_or_else(KnownState::missing, |entity| KnownState::of(responses.entity(&entity), *scope))
    });
    Ok(known.collect())
}
