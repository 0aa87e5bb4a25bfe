//! Concurrent random writes and reads under every fault, and then an audit of the table with the plain SDK.
//!
//! The test here has one design. The one in `fleet` has several programs on one table. They share `history`, `log` and
//! `run`.

mod audit;
mod caller;
mod design;
mod fleet;
mod history;
mod log;
mod run;
mod writes;

use std::cell::RefCell;

use dynamo_entity::prelude::*;
use dynamo_entity::testing;
use fastrand::Rng;
use futures_util::future;

use self::audit::Stored;
use self::caller::Caller;
use self::design::{Club, Member};
use self::log::Log;
use self::run::{CALLERS, RETRIES, ROUND, every_fault, simulate};
use self::writes::{Dice, LASTING, Planned};
use crate::support::scan_raw;

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto applies a transaction again when its token is replayed")]
async fn concurrent_writes_under_every_fault_keep_the_table_consistent() {
    simulate(round, &["write confirmed", "write OutcomeUnknown", "write UniqueTaken"]).await;
}

async fn round(mut rng: Rng) -> Log {
    let table = testing::table::<Club>().await.unwrap();
    let log = RefCell::new(Log::default());
    let mut founder = Caller { table: &table, log: &log, dice: Dice(rng.fork()) };
    for id in 0..LASTING {
        let member = Member { email: None, ..founder.dice.member(id) };
        founder.single(Planned { write: member.create().into_any(), effects: writes::whole(id, Some(&member)) }).await;
    }

    let faults = every_fault(rng.u64(..));
    let faulty = table.with_faults(&faults).with_retries(RETRIES);
    let callers = (0..CALLERS).map(|_| Caller { table: &faulty, log: &log, dice: Dice(rng.fork()) });
    future::join_all(callers.map(|mut caller| async move {
        for _ in 0..ROUND / CALLERS {
            Box::pin(caller.operate()).await;
        }
    }))
    .await;

    let stored = Stored::new(scan_raw(&table).await);
    let mut log = log.into_inner();
    log.violations.extend(stored.violations());
    log.violations.extend(log.history.violations(|cell| stored.content(cell)));
    log.count_faults(&faults);
    log
}
