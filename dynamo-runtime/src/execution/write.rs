//! Sending writes: plan, read what the plan needs, send, and plan again if it had gone stale.
//! One write and a transaction of many are the same loop.

use std::collections::HashSet;

use bumpalo::Bump;
use futures_util::future::try_join_all;

use super::refused::Refused;
use super::rows::Store;
use super::{Handle, Table};
use crate::codec::wire::Json;
use crate::codec::{Entity, Found, Member, Scratch};
use crate::design::limits;
use crate::error::error;
use crate::keys::time::Instant;
use crate::requests::{
    self, AnyWrite, Body, By, Call, Draft, Halt, Lookup, Need, Parameters, Plan, Resend, Snapshot, Step, Verb, View,
    Write,
};
use crate::transport::{Failure, Refusal, Reply};
use crate::{Error, ErrorKind, Result};

impl<E: Entity, V, R> Write<E, V, R> {
    /// Applies the write. Unless the error is [`OutcomeUnknown`](ErrorKind::OutcomeUnknown), or an entity
    /// that was asked back does not decode, a write that fails has written nothing.
    pub async fn send<D>(self, table: &Table<D>) -> Result<R>
    where
        E::Table: Member<D>,
    {
        let draft = self.draft?;
        let returned = commit(&table.handle, &[(&table.handle, &draft)], Manner::Alone).await?;
        let scratch = Scratch::default();
        let found = returned.found(&draft, &scratch).filter(|found| {
            draft.returning != Some(requests::Returning::Old) || !draft.model.is_expired(found.head, returned.now)
        });
        (self.finish)(found)
            .map_err(|error| error.clone().restated(error.kind(), format!("the write was applied, but {error}")))
    }
}

impl<T> AnyWrite<T> {
    /// Applies the write, as [`Write::send`] does.
    pub async fn send<D>(self, table: &Table<D>) -> Result<()>
    where
        T: Member<D>,
    {
        let draft = self.draft?;
        commit(&table.handle, &[(&table.handle, &draft)], Manner::Alone).await.map(drop)
    }
}

/// How some writes were asked for.
#[derive(Clone, Copy)]
pub(super) enum Manner<'a> {
    Alone,
    /// As a transaction, perhaps under the caller's token.
    Together(Option<&'a str>),
}

/// What a write gives back.
pub(super) struct Returned {
    reply: Option<Reply>,
    outcome: Option<Snapshot>,
    now: Instant,
}

impl Returned {
    fn found<'a>(&'a self, draft: &Draft, scratch: &'a Scratch) -> Option<Found<'a>> {
        if let Some(outcome) = &self.outcome {
            return outcome.found(draft.model, scratch);
        }
        let head = (*self.reply.as_ref()?.items().first()?).filter(|item| !item.0.is_empty())?;
        Some(Found { model: draft.model, head, chunks: &[], scratch })
    }
}

pub(super) type Addressed<'a> = (&'a Handle, &'a Draft);

/// Applies all of these or none, through one handle's client.
pub(super) async fn commit(handle: &Handle, writes: &[Addressed<'_>], manner: Manner<'_>) -> Result<Returned> {
    let numbered = |position: usize, error: Error| {
        if matches!(manner, Manner::Alone) { error } else { error.in_request(position) }
    };
    let mut snapshots = vec![Snapshot::default(); writes.len()];
    let (mut backoff, mut is_first_refusal) = (handle.backoff(), true);
    loop {
        let (now, mut plans, mut needs) = (handle.transport.now(), Vec::with_capacity(writes.len()), Vec::new());
        for (position, ((_, draft), snapshot)) in writes.iter().zip(&snapshots).enumerate() {
            match draft.plan(now, snapshot) {
                Ok(plan) => plans.push(plan),
                Err(Halt::Read(need)) => needs.push((position, need)),
                Err(Halt::Failed(error)) => return Err(numbered(position, error)),
            }
        }
        if needs.is_empty() {
            let failure = match send(handle, writes, &plans, manner).await {
                Ok(reply) => return Ok(Returned { reply, outcome: plans.pop().and_then(|plan| plan.outcome), now }),
                Err(failure) => failure,
            };
            let refused = match failure {
                Failure { in_doubt: true, error, .. } => return Err(unknown(writes, error)),
                Failure { refusal: Refusal::Conditions(failed), error, .. } => Refused::all(failed, &plans, &error)?,
                failure => return Err(Box::pin(diagnose(writes, failure)).await),
            };
            let last = Refused::first_final(&refused);
            let waited = last.is_none() && (std::mem::take(&mut is_first_refusal) || backoff.wait().await);
            if let Some(one) = last.or(refused.first()).filter(|_| !waited) {
                return Err(numbered(one.position, one.error(writes[one.position].1, now)));
            }
            // Backwards, so that a new head also forgets which markers of the old one were foreign.
            let learn = |one: &Refused| one.learn(&mut snapshots[one.position], backoff.is_fresh());
            needs = refused.iter().rev().filter_map(learn).collect();
        }
        Box::pin(read(writes, &mut snapshots, needs)).await?;
    }
}

async fn send(
    handle: &Handle,
    writes: &[Addressed<'_>],
    plans: &[Plan<'_>],
    manner: Manner<'_>,
) -> Result<Option<Reply>, Failure> {
    let steps = || {
        writes
            .iter()
            .zip(plans)
            .flat_map(|((table, draft), plan)| plan.steps.iter().map(move |step| (*table, *draft, step)))
    };
    let parts = steps()
        .map(|(table, _, step)| step.parameters(Parameters::new(Verb::Check, &table.name), table.design.primary));
    let (mut parts, mut random) = (parts.collect::<Vec<_>>(), String::new());
    let Some(((_, draft), last)) = writes.first().zip(parts.pop()) else { return Ok(None) };
    let (body, resend) = match (manner, last) {
        (Manner::Alone, only) if plans[0].is_single(draft) => {
            let returning = draft.returning.filter(|_| plans[0].outcome.is_none());
            (
                Body::Single(Parameters { returning, ..only }),
                if draft.is_idempotent() { Resend::AsIdempotent } else { Resend::IfRefused },
            )
        }
        (_, last) => {
            parts.push(last);
            check_transaction(&steps().collect::<Vec<_>>())?;
            random.extend([requests::random(), requests::random()].map(|bits| format!("{bits:016x}")));
            (
                Body::TransactWrite(parts, if let Manner::Together(Some(token)) = manner { token } else { &random }),
                Resend::AsIdempotent,
            )
        }
    };
    handle.call(&Call { entity: draft.model.design.name, resend, body }).await.map(Some)
}

fn check_transaction(steps: &[(&Handle, &Draft, &Step<'_>)]) -> Result<()> {
    if steps.len() > limits::TRANSACTION_ITEMS {
        let (count, most) = (steps.len(), limits::TRANSACTION_ITEMS);
        return Err(error!(
            TooLarge,
            "the transaction has {count} items, chunks and unique markers included, and the limit is {most}"
        ));
    }
    let mut seen = HashSet::new();
    if let Some((_, draft, step)) = steps.iter().find(|(table, _, step)| !seen.insert((&table.name, &step.key))) {
        return Err(error!(
            InvalidRequest,
            "a transaction cannot touch the item {} twice, as it would for {}",
            step.key,
            draft.subject()
        ));
    }
    if steps.iter().map(|(.., step)| step.payload().len()).sum::<usize>() <= limits::TRANSACTION_BYTES {
        return Ok(());
    }
    let measure = |(_, draft, step): &(&Handle, &Draft, &Step<'_>)| {
        let (json, arena) = (Json::map(&step.payload()), Bump::new());
        let item = json.attributes(&arena);
        let largest = item.0.iter().max_by_key(|(_, value)| value.size()).map_or("", |(name, _)| name);
        (item.size(), format!("{}, whose largest field is `{largest}`", step.subject(draft)))
    };
    let sizes: Vec<_> = steps.iter().map(measure).collect();
    match (sizes.iter().map(|(size, _)| size).sum::<usize>(), sizes.iter().max()) {
        (total, Some((size, largest))) if total > limits::TRANSACTION_BYTES => Err(error!(
            TooLarge,
            "the write is {total} bytes, and a transaction's limit is {}; the most, {size}, are in {largest}",
            limits::TRANSACTION_BYTES
        )),
        _ => Ok(()),
    }
}

async fn read(writes: &[Addressed<'_>], snapshots: &mut [Snapshot], mut needs: Vec<(usize, Need)>) -> Result<()> {
    needs.sort_unstable_by_key(|(position, need)| (*position, std::cmp::Reverse(*need)));
    needs.dedup_by_key(|(position, _)| *position);
    let of_table = |needs: &[(usize, Need)]| {
        let lookup = |(position, need): &(usize, Need)| {
            let Draft { model, key, .. } = writes[*position].1;
            let view = if *need == Need::Whole { View::whole(model) } else { View::head(model) };
            Lookup { view, by: By::Head, key: key.clone(), consistent: true }
        };
        let (handle, lookups, needs) =
            (writes[needs[0].0].0, needs.iter().map(lookup).collect::<Vec<_>>(), needs.to_vec());
        async move {
            let mut store = Store::default();
            let rows = handle.get_stored(&mut store, &lookups).await?;
            let snapshot = |(row, (_, need)): (Option<super::rows::Row>, (usize, Need))| match row {
                Some(row) => store.decode(&row, &mut Scratch::default(), |found| Snapshot::of(Some(found), need)),
                None => Snapshot::of(None, Need::Whole),
            };
            Ok::<_, Error>(rows.into_iter().zip(needs).map(snapshot).collect::<Vec<_>>())
        }
    };
    let reads: Vec<_> = needs.chunk_by(|a, b| std::ptr::eq(writes[a.0].0, writes[b.0].0)).map(of_table).collect();
    for ((position, _), snapshot) in needs.iter().zip(try_join_all(reads).await?.into_iter().flatten()) {
        snapshots[*position] = snapshot;
    }
    Ok(())
}

fn unknown(writes: &[Addressed<'_>], error: Error) -> Error {
    let subject = if let [(_, only)] = writes {
        format!("the write to {}", only.subject())
    } else {
        "the transaction".to_owned()
    };
    let message = format!("{subject} may or may not have been applied, and was not applied twice: {error}");
    error.restated(ErrorKind::OutcomeUnknown, message)
}

/// Any of a transaction's tables may be the one that is missing.
async fn diagnose(writes: &[Addressed<'_>], failure: Failure) -> Error {
    if matches!(failure.refusal, Refusal::Mismatch) {
        let mut seen = HashSet::new();
        for (table, _) in writes {
            if seen.insert(&table.name)
                && let Some(error) = table.explain_mismatch(&failure.error).await
            {
                return error;
            }
        }
    }
    failure.error
}
