//! What the callers of one table share: the history, the violations, and counts of what happened.

use std::collections::BTreeMap;

use dynamo_entity::testing::Faults;
use dynamo_entity::{Error, ErrorKind};

use super::history::{Effect, History, Outcome, Span};

#[derive(Default)]
pub struct Log {
    pub history: History,
    /// Each starts with its kind and a colon.
    pub violations: Vec<String>,
    /// How often each thing happened, such as a fault, or a write that ended in a certain way.
    pub counts: BTreeMap<String, usize>,
}

impl Log {
    pub fn count(&mut self, event: impl Into<String>) {
        *self.counts.entry(event.into()).or_default() += 1;
    }

    pub fn count_faults(&mut self, faults: &Faults) {
        self.counts.extend(faults.counts().into_iter().map(|(fault, count)| (format!("fault {fault:?}"), count)));
    }

    /// Records a write that has just ended.
    pub fn wrote(&mut self, effects: Vec<Effect>, start: u64, error: Option<&Error>) {
        let outcome = match error.map(Error::kind) {
            None => Outcome::Confirmed,
            Some(ErrorKind::OutcomeUnknown) => Outcome::Unknown,
            Some(_) => Outcome::Refused,
        };
        let span = Span { start, end: self.history.tick() };
        self.history.wrote(effects, span, outcome);
        self.ending("write", error);
    }

    /// Counts how an operation ended. Only races and faults may cause an error.
    pub fn ending(&mut self, what: &str, error: Option<&Error>) {
        use ErrorKind::{
            AlreadyExists, BatchIncomplete, ConditionFailed, Contended, NotFound, OutOfRange, OutcomeUnknown, Service,
            Throttled, UniqueTaken, VersionConflict,
        };
        self.count(error.map_or_else(|| format!("{what} confirmed"), |error| format!("{what} {:?}", error.kind())));
        let is_expected = |error: &&Error| match error.kind() {
            AlreadyExists | NotFound | ConditionFailed | VersionConflict | UniqueTaken | OutOfRange => what == "write",
            OutcomeUnknown | Contended | Throttled | BatchIncomplete => true,
            Service => !error.to_string().contains("ValidationException"),
            _ => false,
        };
        self.violations
            .extend(error.filter(|error| !is_expected(error)).map(|error| format!("unexpected error: {error:?}")));
    }
}
