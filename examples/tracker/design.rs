//! The table. Every partition key holds the tenant, so each get and query stays within one.

use std::collections::BTreeSet;

use dynamo_entity::prelude::*;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1"))]
pub enum Tracker {
    User(User),
    Project(Project),
    Issue(Issue),
    Event(Event),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Tracker, pk = "TENANT#<tenant>", sk = "USER#<id>")]
#[dynamo(unique(by_email, key = "EMAIL#<tenant>#<email:lower>"))]
pub struct User {
    pub tenant: String,
    pub id: Uuid,
    pub email: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Tracker, pk = "TENANT#<tenant>", sk = "PROJECT#<name>")]
pub struct Project {
    pub tenant: String,
    pub name: String,
    pub last_number: u32,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Tracker, pk = "ISSUES#<tenant>#<project>", sk = "ISSUE#<number:06>")]
#[dynamo(index(
    board, on = "gsi1", pk = "BOARD#<tenant>#<project>", sk = "<score:06>", when = |status| *status == Status::Open
))]
pub struct Issue {
    pub tenant: String,
    pub project: String,
    pub number: u32,
    pub title: String,
    pub status: Status,
    pub labels: BTreeSet<String>,
    pub score: i32,
    #[dynamo(version)]
    pub version: u64,
    #[dynamo(created_at)]
    pub created: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Closed,
}

/// A line of the audit log.
#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Tracker, pk = "AUDIT#<tenant>", sk = "<at>#<id>")]
pub struct Event {
    pub tenant: String,
    pub at: Timestamp,
    pub id: Uuid,
    pub text: String,
    #[dynamo(ttl)]
    pub expires: Timestamp,
}

impl Event {
    const KEPT: SignedDuration = SignedDuration::from_hours(90 * 24);

    pub fn new(tenant: &str, text: String) -> Self {
        let at = Timestamp::now();
        Self { tenant: tenant.into(), at, id: Uuid::new_v4(), text, expires: at + Self::KEPT }
    }
}
