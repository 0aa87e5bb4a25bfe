//! An item whose key is evidently an entity's, but spelled otherwise, is an error and is never passed over unasked.

use dynamo_entity::ErrorKind::Decode;
use dynamo_entity::prelude::*;
use dynamo_entity::testing::TestTable;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::{raw, table_with};
use crate::support::refused;

#[derive(Debug, DynamoTable)]
enum Log {
    Event(Event),
    Device(Device),
    Order(Order),
    User(User),
    Job(Job),
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Log, pk = "A", sk = "EV#<at>")]
struct Event {
    at: Timestamp,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Log, pk = "A", sk = "DEVICE#<id>")]
struct Device {
    id: Uuid,
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Log, pk = "A", sk = "ORDER#<n:04>")]
struct Order {
    n: u32,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Log, pk = "A", sk = "USER#<name:lower>#PROFILE")]
struct User {
    name: String,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Log, pk = "A", sk = "S#<status>#<id>")]
struct Job {
    status: Status,
    id: String,
}

#[derive(Debug, KeyPart, Serialize, Deserialize)]
enum Status {
    Open,
    Shut,
}

async fn log_with(sort_keys: &[&str]) -> TestTable<Log> {
    table_with(sort_keys.iter().map(|sk| raw(&json!({"sk": sk})))).await
}

/// Asserts that each way of listing the entity fails on this sort key with these words, unless it is told to skip.
macro_rules! assert_near_miss {
    ($entity:ident, $sk:expr, $words:expr) => {
        let (log, words) = (log_with(&[$sk]).await, [$sk, $words]);
        refused($entity::query().all(&log).await, Decode, &words);
        refused($entity::query().count(&log).await, Decode, &words);
        refused($entity::scan().all(&log).await, Decode, &words);
        refused(Log::scan().all(&log).await, Decode, &words);
        let (metered, meter) = log.metered();
        assert!($entity::query().skip_unreadable().all(&metered).await.unwrap().is_empty());
        assert_eq!(meter.items_skipped(), 1);
    };
}

#[tokio::test]
async fn a_time_in_another_format_is_an_error_that_names_the_format() {
    for (sk, words) in [
        ("EV#2025-03-04T05:06:07Z", "<at:s>"),
        ("EV#2025-03-04T05:06:07.120Z", "<at:ms>"),
        ("EV#2025-03-04T05:06:07+00:00", "`String`"),
    ] {
        assert_near_miss!(Event, sk, words);
    }
}

#[tokio::test]
async fn a_uuid_in_upper_case_is_an_error() {
    assert_near_miss!(Device, "DEVICE#ABCDEF01-2345-4678-9ABC-DEF012345678", "`id`");
}

#[tokio::test]
async fn a_number_of_another_width_is_an_error_that_names_the_width() {
    for (sk, words) in [("ORDER#7", "<n:plain>"), ("ORDER#000007", "<n:06>")] {
        assert_near_miss!(Order, sk, words);
    }
}

#[tokio::test]
async fn capitals_in_a_lowered_part_are_an_error() {
    assert_near_miss!(User, "USER#Ann#PROFILE", "<name>");
}

#[tokio::test]
async fn a_variant_that_only_newer_code_has_is_an_error_that_names_it() {
    for sk in ["S#Paused#7", "S#Archived#7", "S#Waiting#7"] {
        assert_near_miss!(Job, sk, "not one of its variants");
    }
}

#[tokio::test]
async fn a_key_whose_part_is_not_of_the_type_is_left_out() {
    let log = log_with(&["ORDER#0007", "ORDER#SUMMARY", "ORDER#0007#LINE"]).await;
    assert_eq!(Order::query().all(&log).await.unwrap(), [Order { n: 7 }]);
    assert_eq!(Order::scan().count(&log).await.unwrap(), 1);
    assert_eq!(Log::scan().count(&log).await.unwrap(), 1);
}
