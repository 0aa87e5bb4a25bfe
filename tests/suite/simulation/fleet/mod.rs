//! A mixed fleet on one table: an older release of a design, a newer one, and a program that uses the plain SDK.
//!
//! `requests` says what each write may do to each field, and every read is checked against that. So a field that a
//! write should have kept, a value that nobody wrote, and a chunk that was never given to its entity all show as a read
//! that the history cannot explain.

mod caller;
mod dice;
mod fields;
mod plain;
mod record;
mod releases;
mod requests;
mod sequences;

use std::cell::RefCell;

use dynamo_entity::prelude::*;
use dynamo_entity::testing;
use fastrand::Rng;
use futures_util::future;

use self::caller::{Caller, Fleet};
use self::dice::Dice;
use self::fields::{PROFILES, Program};
use self::record::Record;
use self::releases::newer;
use self::requests::Request;
use super::log::Log;
use super::run::{CALLERS, RETRIES, ROUND, every_fault, simulate};

/// A run that has not met each of these has not tested what it claims to.
const REQUIRED: &[&str] = &[
    "hazard: replace kept /badge",
    "hazard: replace kept /memo",
    "hazard: replace kept /notes",
    "hazard: replace kept /stats/trend",
    "hazard: save_changes kept /badge",
    "hazard: save_changes kept /home/zip",
    "hazard: save_changes kept /stats/trend",
    "hazard: save_changes kept /stats/venue/zip",
    "hazard: get met the index key of a removed owner",
    "hazard: query met a stale index key",
    "read foreign chunk",
    "confirmed adopt_chunk",
    "confirmed discard_chunk",
    "confirmed create",
    "confirmed delete",
    "index result",
    "plain write Confirmed",
    "write OutcomeUnknown",
];

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto applies a transaction again when its token is replayed")]
async fn a_mixed_fleet_loses_no_field_makes_up_no_value_and_passes_on_no_chunk() {
    simulate(round, REQUIRED).await;
}

async fn round(mut rng: Rng) -> Log {
    let table = testing::table::<newer::Profile>().await.unwrap();
    let record = RefCell::new(Record::default());
    let calm = fleet_of(&table);
    let mut founder = Caller { fleet: &calm, calm: &table, record: &record, dice: Dice(rng.fork()) };
    for id in 0..PROFILES {
        let request = Request::Create(founder.dice.values(Program::Newer));
        founder.write(Program::Newer, id, &request).await;
    }

    let faults = every_fault(rng.u64(..));
    let faulty = fleet_of(&table.with_faults(&faults));
    let callers =
        (0..CALLERS).map(|_| Caller { fleet: &faulty, calm: &table, record: &record, dice: Dice(rng.fork()) });
    future::join_all(callers.map(|mut caller| async move {
        for _ in 0..ROUND / CALLERS {
            Box::pin(caller.operate()).await;
        }
    }))
    .await;

    for id in 0..PROFILES {
        founder.look(id).await;
        Box::pin(founder.get(Program::Newer, id)).await;
    }
    let mut log = record.into_inner().finish();
    log.count_faults(&faults);
    log
}

fn fleet_of(table: &Table<newer::Profile>) -> Fleet {
    let older = Table::new(table.client().clone(), table.name());
    Fleet { older: older.with_retries(RETRIES), newer: table.with_retries(RETRIES) }
}
