//! The order in which a batch's writes go out, and the requests that they share.
//!
//! The writes go in waves. No key is twice in a wave, and a wave starts when the one before it has ended.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use futures_util::{StreamExt as _, stream};

use super::Handle;
use super::batch::{Pace, Progress};
use super::write::{Manner, commit};
use crate::design::limits;
use crate::error::error;
use crate::requests::{Body, Call, Draft, Intent, Parameters, Resend, Snapshot, Verb};
use crate::transport::Failure;
use crate::{Error, ErrorKind, Result};

/// What has become of a write.
#[derive(Clone)]
pub(super) enum Fate {
    Unsent,
    Applied,
    Failed(Error),
}

/// A write's place among those to its key.
#[derive(Clone, Copy)]
struct Turn {
    wave: usize,
    /// The write before it.
    after: Option<usize>,
    /// Whether the next write overwrites all that this one would do.
    is_superseded: bool,
}

/// Whether a batch should go on sending.
#[derive(Default)]
struct Health {
    has_ended: AtomicBool,
    unknown_in_a_row: AtomicUsize,
}

impl Health {
    /// So many lost replies in a row are an outage, and each further write would only add to the doubt.
    const OUTAGE: usize = 8;

    /// Takes the result of a request. A pack has no conditions, so it fails only where the service does.
    fn note(&self, failure: Option<ErrorKind>, is_pack: bool) {
        use ErrorKind::{InvalidResponse, OutcomeUnknown, SchemaMismatch, Service, TableNotFound, Throttled};
        let ends = match failure {
            Some(_) if is_pack => true,
            Some(Throttled | TableNotFound | SchemaMismatch | Service | InvalidResponse) => true,
            Some(OutcomeUnknown) => self.unknown_in_a_row.fetch_add(1, Ordering::Relaxed) + 1 >= Self::OUTAGE,
            _ => {
                self.unknown_in_a_row.store(0, Ordering::Relaxed);
                false
            }
        };
        self.has_ended.fetch_or(ends, Ordering::Relaxed);
    }
}

pub(super) async fn write(handle: &Handle, drafts: &[Draft], mut pace: Pace) -> Result<Vec<Fate>> {
    let now = handle.transport.now();
    for (position, draft) in drafts.iter().enumerate().filter(|(_, draft)| !draft.is_surely_valid()) {
        draft.validate(now).map_err(|error| error.in_request(position))?;
    }
    let (turns, health) = (turns(drafts), Health::default());
    let mut order: Vec<_> = (0..drafts.len()).filter(|position| !turns[*position].is_superseded).collect();
    order.sort_by_key(|position| turns[*position].wave);
    let (mut fates, mut done) = (vec![Fate::Unsent; drafts.len()], 0);
    let earlier = |position: usize| std::iter::successors(turns[position].after, |before| turns[*before].after);
    for wave in order.chunk_by(|a, b| turns[*a].wave == turns[*b].wave) {
        let is_due = |position: &usize| {
            earlier(*position)
                .find(|before| !turns[*before].is_superseded)
                .is_none_or(|before| matches!(fates[before], Fate::Applied))
        };
        let requests = requests(drafts, wave.iter().copied().filter(is_due));
        let mut results = stream::iter(requests)
            .map(|positions| send(handle, drafts, positions, &health))
            .buffer_unordered(pace.concurrency);
        while let Some(results) = results.next().await {
            for (last, fate) in results {
                for position in
                    std::iter::once(last).chain(earlier(last).take_while(|before| turns[*before].is_superseded))
                {
                    done += usize::from(matches!(fate, Fate::Applied));
                    fates[position] = fate.clone();
                }
            }
            (pace.watcher)(Progress { done, total: drafts.len() });
        }
    }
    Ok(fates)
}

fn turns(drafts: &[Draft]) -> Vec<Turn> {
    let (mut turns, mut latest) = (Vec::<Turn>::with_capacity(drafts.len()), HashMap::with_capacity(drafts.len()));
    for (position, draft) in drafts.iter().enumerate() {
        let after = latest.insert(&draft.key, position);
        let wave = after.map_or(0, |before| {
            turns[before].is_superseded = draft.is_plain() && drafts[before].is_plain();
            turns[before].wave + usize::from(!turns[before].is_superseded)
        });
        turns.push(Turn { wave, after, is_superseded: false });
    }
    turns
}

/// The writes of each request: plain ones by count and by bytes, and the others alone.
fn requests(drafts: &[Draft], wave: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    /// More than the keys, times and envelope that are still to be added to a write.
    const MARGIN: usize = 200_000;
    let (mut requests, mut pack, mut bytes) = (Vec::new(), Vec::new(), 0);
    for position in wave {
        if !drafts[position].is_plain() {
            requests.push(vec![position]);
            continue;
        }
        let size = MARGIN + if let Intent::Put(_, image) = &drafts[position].intent { image.head.len() } else { 0 };
        if pack.len() == limits::BATCH_WRITES || bytes + size > limits::BATCH_BYTES {
            requests.push(std::mem::take(&mut pack));
            bytes = 0;
        }
        pack.push(position);
        bytes += size;
    }
    requests.extend((!pack.is_empty()).then_some(pack));
    requests
}

async fn send(handle: &Handle, drafts: &[Draft], positions: Vec<usize>, health: &Health) -> Vec<(usize, Fate)> {
    if health.has_ended.load(Ordering::Relaxed) {
        return Vec::new();
    }
    let failed = match positions[..] {
        [only] if !drafts[only].is_plain() => Box::pin(commit(handle, &[(handle, &drafts[only])], Manner::Alone))
            .await
            .err()
            .map(|error| (vec![only], error)),
        _ => send_pack(handle, drafts, &positions).await.err(),
    };
    health.note(failed.as_ref().map(|(_, error)| error.kind()), drafts[positions[0]].is_plain());
    let fate = |position| {
        failed
            .as_ref()
            .filter(|(left, _)| left.contains(&position))
            .map_or(Fate::Applied, |(_, error)| Fate::Failed(error.clone()))
    };
    positions.into_iter().map(|position| (position, fate(position))).collect()
}

/// On failure, the writes that are left, and why.
async fn send_pack(handle: &Handle, drafts: &[Draft], positions: &[usize]) -> Result<(), (Vec<usize>, Error)> {
    let (schema, now, nothing) = (handle.design.primary, handle.transport.now(), Snapshot::default());
    let (mut left, mut backoff, mut in_doubt) = (positions.to_vec(), handle.backoff(), false);
    let failure = loop {
        let plans = left.iter().map(|position| drafts[*position].plan(now, &nothing)).collect::<Result<Vec<_>, _>>();
        let Ok(plans) = plans else { break Failure::from(error!(InvalidRequest, "a plain write has no plan")) };
        let mut parts = Vec::with_capacity(plans.len());
        for step in plans.iter().flat_map(|plan| &plan.steps) {
            parts.push(step.parameters(Parameters::new(Verb::Put, &handle.name), schema));
        }
        let call = Call {
            entity: drafts[left[0]].model.design.name,
            resend: Resend::AsIdempotent,
            body: Body::BatchWrite(parts),
        };
        let asked = left.len();
        match handle.call(&call).await {
            Err(failure) => break failure,
            Ok(reply) => {
                let Some(unprocessed) =
                    reply.unprocessed().iter().map(|item| item.key(schema)).collect::<Option<HashSet<_>>>()
                else {
                    break Failure { in_doubt: true, ..handle.keyless().into() };
                };
                in_doubt |= reply.follows_doubt;
                left.retain(|position| {
                    !unprocessed.is_empty() && unprocessed.contains(&drafts[*position].key.borrowed())
                });
            }
        }
        if left.is_empty() {
            return Ok(());
        } else if !backoff.wait_after(left.len() < asked).await {
            break error!(Throttled, "the table `{}` kept leaving {} writes unprocessed", handle.name, left.len())
                .into();
        }
    };
    in_doubt |= failure.in_doubt;
    let error = handle.diagnose(failure).await;
    let message = format!("the write may or may not have been applied: {error}");
    Err((left, if in_doubt { error.restated(ErrorKind::OutcomeUnknown, message) } else { error }))
}
