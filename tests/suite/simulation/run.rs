//! Runs a simulation as many short rounds, each on a table of its own, and judges their logs.
//!
//! `SIMULATION_OPERATIONS` and `SIMULATION_SEED` set the length and the seed. The seed fixes each caller's draws,
//! but not how the callers interleave.

use std::collections::BTreeMap;
use std::time::Duration;

use dynamo_entity::Retries;
use dynamo_entity::testing::{Fault, Faults};
use fastrand::Rng;
use futures_util::{StreamExt as _, stream};

use super::log::Log;

pub const CALLERS: u64 = 8;

/// The operations on one table. Unknown outcomes widen what a counter may be, so a long run is many short ones.
pub const ROUND: u64 = 200;

pub const RETRIES: Retries =
    Retries { first_wait: Duration::from_millis(1), longest_wait: Duration::from_millis(8), attempts: 12 };

/// Fails if a round has a violation, or if the rounds together have not met every fault and every `required` event.
pub async fn simulate(round: impl AsyncFn(Rng) -> Log, required: &[&str]) {
    let operations = setting("SIMULATION_OPERATIONS", 1_000);
    let seed = setting("SIMULATION_SEED", 1);
    let mut seeds = Rng::with_seed(seed);
    let rounds = operations.div_ceil(ROUND);
    let mut logs = stream::iter(0..rounds).map(|_| Box::pin(round(seeds.fork()))).buffer_unordered(4);
    let mut totals = BTreeMap::<String, usize>::new();
    let mut violations = Vec::new();
    while let Some(log) = logs.next().await {
        for (event, count) in log.counts {
            *totals.entry(event).or_default() += count;
        }
        violations.extend(log.violations);
    }
    println!("{} operations, seed {seed}: {totals:#?}", rounds * ROUND);

    let mut kinds = BTreeMap::new();
    for violation in &violations {
        kinds.entry(violation.split(':').next()).or_insert((0, violation)).0 += 1;
    }
    assert!(violations.is_empty(), "how many violations of each kind, and the first: {:#?}", kinds.values());
    let faults = Fault::ALL.iter().map(|fault| format!("fault {fault:?}"));
    for event in faults.chain(required.iter().map(ToString::to_string)) {
        assert!(totals.get(&event).is_some_and(|count| *count > 0), "the run is too short to have met `{event}`");
    }
}

pub fn every_fault(seed: u64) -> Faults {
    let share = |fault| match fault {
        Fault::TornRead => 0.6,
        Fault::Unprocessed => 0.3,
        Fault::Delay => 0.1,
        _ => 0.03,
    };
    let faults = Faults::seeded(seed).with_pause(Duration::from_millis(3));
    Fault::ALL.iter().fold(faults, |faults, fault| faults.with(*fault, share(*fault)))
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
