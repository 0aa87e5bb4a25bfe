//! Decides which fault a request meets.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use serde_json::Value;

use super::Fault;

#[derive(Debug)]
pub(super) struct Schedule {
    rng: Rng,
    probabilities: BTreeMap<Fault, f64>,
    /// Each fault waits for the named operation, or for any.
    script: Vec<(Option<String>, Fault)>,
    /// The tokens of transactions that reached the server without the client learning how they ended.
    unanswered: HashSet<String>,
}

/// What happens to one request.
#[derive(Debug)]
pub(super) struct Fate {
    pub(super) delayed: bool,
    pub(super) fault: Option<Fault>,
    /// For the fault's own choices, which then do not depend on the order in which replies arrive.
    pub(super) rng: Rng,
}

impl Schedule {
    pub(super) fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        Self { rng, probabilities: BTreeMap::new(), script: Vec::new(), unanswered: HashSet::new() }
    }

    pub(super) fn set(&mut self, fault: Fault, probability: f64) {
        if probability > 0.0 {
            self.probabilities.insert(fault, probability.min(1.0));
        } else {
            self.probabilities.remove(&fault);
        }
    }

    pub(super) fn push(&mut self, operation: Option<String>, fault: Fault) {
        self.script.push((operation, fault));
    }

    pub(super) fn clear(&mut self) {
        self.probabilities.clear();
        self.script.clear();
    }

    pub(super) fn draw(&mut self, operation: &str, body: &Value) -> Fate {
        let token = body["ClientRequestToken"].as_str();
        let replayed = token.is_some_and(|token| self.unanswered.contains(token));
        let fits = |fault: Fault| fault.can_befall(operation, body, replayed);

        let (delayed, fault) = match self.scripted(operation, fits) {
            Some(Fault::Delay) => (true, None),
            Some(fault) => (false, Some(fault)),
            None => (
                self.by_chance(|fault| fault == Fault::Delay && fits(fault)).is_some(),
                self.by_chance(|fault| fault != Fault::Delay && fits(fault)),
            ),
        };
        if matches!(fault, Some(Fault::LostReply | Fault::ServerErrorAfterWrite)) {
            self.unanswered.extend(token.map(str::to_owned));
        }
        // Requests that meet no fault leave the generator alone, so polling a table's status does not shift a run.
        let rng = if fault.is_some() { self.rng.fork() } else { self.rng.clone() };
        Fate { delayed, fault, rng }
    }

    fn scripted(&mut self, operation: &str, fits: impl Fn(Fault) -> bool) -> Option<Fault> {
        let awaited = |name: Option<&str>| name.is_none_or(|name| name == operation);
        let position = self.script.iter().position(|(name, fault)| awaited(name.as_deref()) && fits(*fault))?;
        Some(self.script.remove(position).1)
    }

    /// One roll for all the candidates, so that none takes from another's share.
    fn by_chance(&mut self, fits: impl Fn(Fault) -> bool) -> Option<Fault> {
        let mut candidates = self.probabilities.iter().filter(|(fault, _)| fits(**fault));
        let total = candidates.clone().map(|(_, probability)| *probability).reduce(|sum, share| sum + share)?;
        let mut roll = self.rng.f64() * total.max(1.0);
        candidates.find_map(|(fault, probability)| {
            roll -= probability;
            (roll < 0.0).then_some(*fault)
        })
    }
}
