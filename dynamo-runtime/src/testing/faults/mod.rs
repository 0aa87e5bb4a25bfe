//! Fault injection between the SDK and the server.

mod batch;
mod connector;
mod exchange;
mod fault;
mod page;
mod refusal;
mod schedule;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aws_sdk_dynamodb::config::{HttpClient, SharedHttpClient};
use serde_json::Value;

use connector::Faulty;
pub use fault::Fault;
use schedule::Schedule;

/// Injects [`Fault`]s into the requests of a client, by chance or by script, and can log those requests.
///
/// Clones share their settings, counts and log. Each attempt of the SDK is a request of its own. One seed gives the
/// same faults to the same sequence of requests; concurrent requests draw in the order in which they arrive.
///
/// ```
/// use dynamo_entity::testing::{Fault, Faults};
///
/// let faults = Faults::seeded(7).with(Fault::Throttle, 0.1).with(Fault::TornRead, 0.5);
/// faults.next_on("UpdateItem", Fault::LostReply);
/// assert_eq!(faults.count(Fault::LostReply), 0);
/// ```
///
/// [`TestTable::with_faults`](super::TestTable::with_faults) puts it in front of a table, and [`wrap`](Self::wrap) in
/// front of any HTTP client.
#[derive(Clone, Debug)]
pub struct Faults(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    schedule: Schedule,
    pause: Duration,
    counts: BTreeMap<Fault, usize>,
    log: Option<Vec<LoggedRequest>>,
}

/// A request as the SDK sent it, whatever a fault then did to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedRequest {
    /// The operation's name, such as `PutItem`.
    pub operation: String,
    /// The body, or null if it was not JSON.
    pub body: Value,
}

impl Faults {
    /// Injects nothing until it is told to. Every random choice follows from `seed`.
    pub fn seeded(seed: u64) -> Self {
        let pause = Duration::from_millis(10);
        Self(Arc::new(Mutex::new(State { schedule: Schedule::new(seed), pause, counts: BTreeMap::new(), log: None })))
    }

    /// Makes `fault` fire on this share, from 0 to 1, of the requests that it can befall.
    ///
    /// A request meets at most one fault, and perhaps a [`Fault::Delay`] before it. Where the probabilities for a
    /// request add up to more than 1, they are scaled down in proportion.
    pub fn with(self, fault: Fault, probability: f64) -> Self {
        self.set(fault, probability);
        self
    }

    /// Sets how long a [`Fault::Delay`] or a [`Fault::TornRead`] waits. The default is 10 ms.
    pub fn with_pause(self, pause: Duration) -> Self {
        self.state().pause = pause;
        self
    }

    /// Changes the probability of `fault` while in use, as [`with`](Self::with) does beforehand.
    pub fn set(&self, fault: Fault, probability: f64) {
        self.state().schedule.set(fault, probability);
    }

    /// Makes `fault` fire once, on the next request that it can befall.
    ///
    /// Calls queue up. A request takes the earliest fault that fits it, and then draws none by chance.
    pub fn next(&self, fault: Fault) -> &Self {
        self.state().schedule.push(None, fault);
        self
    }

    /// Like [`next`](Self::next), but waits for one operation, such as `"TransactWriteItems"`.
    pub fn next_on(&self, operation: &str, fault: Fault) -> &Self {
        self.state().schedule.push(Some(operation.to_owned()), fault);
        self
    }

    /// Stops injecting: forgets the probabilities and the queued faults. The counts and the log stay.
    pub fn clear(&self) {
        self.state().schedule.clear();
    }

    /// How often `fault` has fired.
    ///
    /// A fault that pauses is counted as its pause begins, so a test can wait for the count and write in the gap.
    pub fn count(&self, fault: Fault) -> usize {
        self.state().counts.get(&fault).copied().unwrap_or(0)
    }

    /// The count of each fault that has fired.
    pub fn counts(&self) -> BTreeMap<Fault, usize> {
        self.state().counts.clone()
    }

    /// Starts logging requests, from an empty log.
    pub fn record(&self) {
        self.state().log = Some(Vec::new());
    }

    /// The requests since the last call of [`record`](Self::record), oldest first.
    pub fn requests(&self) -> Vec<LoggedRequest> {
        self.state().log.clone().unwrap_or_default()
    }

    /// The operation of each of [`requests`](Self::requests).
    pub fn operations(&self) -> Vec<String> {
        self.state().log.iter().flatten().map(|request| request.operation.clone()).collect()
    }

    /// Puts these faults in front of `client`.
    ///
    /// [`Fault::Unprocessed`] and [`Fault::TornRead`] rewrite requests that are already signed, so they need a server
    /// that does not verify signatures.
    pub fn wrap(&self, client: impl HttpClient + 'static) -> SharedHttpClient {
        SharedHttpClient::new(Faulty { inner: client, faults: self.clone() })
    }

    fn fired(&self, fault: Fault) {
        *self.state().counts.entry(fault).or_default() += 1;
    }

    async fn pause_for(&self, fault: Fault) {
        self.fired(fault);
        let pause = self.state().pause;
        tokio::time::sleep(pause).await;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Faults {
    fn default() -> Self {
        Self::seeded(0)
    }
}
