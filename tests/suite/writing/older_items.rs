//! Writes to items that lack an attribute, or that hold a value in a key alone.

use std::collections::BTreeMap;

use dynamo_entity::ErrorKind::{Decode, InvalidKey, InvalidRequest, InvalidValue, TooLarge, VersionConflict};
use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::support::{get_raw, item, n, put_raw, refused, s};

#[tokio::test]
async fn a_batch_takes_a_replace_that_has_to_read_first() -> Result<()> {
    #[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "NOTE#<id>", sk = "NOTE")]
    struct Note {
        id: u32,
        #[serde(flatten)]
        rest: BTreeMap<String, String>,
    }

    let note = |text: &str| Note { id: 1, rest: [("text".into(), text.into())].into() };
    let table = testing::table::<Note>().await?;
    note("old").create().send(&table).await?;
    Batch::write([note("new").replace()]).send(&table).await?;
    refused(
        Batch::write([note("lost").replace(), note(&"x".repeat(500_000)).replace()]).send(&table).await,
        TooLarge,
        &[],
    );
    assert_eq!(Note::get(1).send(&table).await?, Some(note("new")));
    Ok(())
}

#[tokio::test]
async fn an_update_counts_a_missing_version_from_its_default() -> Result<()> {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "NOTE#<id>", sk = "NOTE")]
    struct Note {
        id: u32,
        #[dynamo(version)]
        #[serde(default = "one")]
        version: u64,
    }

    fn one() -> u64 {
        1
    }

    let table = testing::table::<Note>().await?;
    put_raw(&table, item([("pk", s("NOTE#1")), ("sk", s("NOTE"))])).await;
    let stale = Note::get(1).send(&table).await?.unwrap();
    for expected in [2, 3] {
        assert_eq!(Note::update(1).returning_new().send(&table).await?.version, expected);
        refused(stale.replace().send(&table).await, VersionConflict, &[]);
    }
    Ok(())
}

#[tokio::test]
async fn a_change_that_only_an_index_key_could_hold_is_refused_while_that_key_must_stay() -> Result<()> {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "TASK#<id>", sk = "TASK", index(by_owner, pk = "OWNER#<owner>", sk = "<status>#<id:03>"))]
    struct Task {
        id: u32,
        #[dynamo(key_only)]
        owner: String,
        #[serde(default)]
        status: String,
    }

    let table = testing::table::<Task>().await?;
    let keys = [("pk", "TASK#1"), ("sk", "TASK"), ("by_owner_pk", "OWNER#ann"), ("by_owner_sk", "late#001")];
    put_raw(&table, item(keys.map(|(name, text)| (name, s(text))))).await;
    let read = Task::get(1).send(&table).await?.unwrap();
    read.replace().send(&table).await?;
    let reassign = || Task::update(1).set(|t| t.owner, "bob");
    refused(reassign().send(&table).await, InvalidRequest, &["`owner`", "`status`"]);
    refused(
        Task { owner: "bob".into(), ..read }.replace().send(&table).await,
        InvalidRequest,
        &["`owner`", "`status`"],
    );
    assert_eq!(get_raw(&table, "TASK#1", "TASK").await.unwrap()["by_owner_sk"], s("late#001"));
    assert_eq!(reassign().set(|t| t.status, "late").returning_new().send(&table).await?.owner, "bob");
    Ok(())
}

#[tokio::test]
async fn an_attribute_that_does_not_fit_its_index_key_is_an_error_that_does_not_print_it() -> Result<()> {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "TASK#<id>", sk = "TASK", index(by_day, pk = "DAYS", sk = "<day>#<rank:02>"))]
    struct Task {
        id: u32,
        day: Date,
        rank: i32,
    }

    let table = testing::table::<Task>().await?;
    let keys = [("pk", "TASK#1"), ("sk", "TASK"), ("by_day_pk", "DAYS"), ("by_day_sk", "2025-03-04#01")];
    let task = |day, rank| {
        item(keys.map(|(name, text)| (name, s(text))).into_iter().chain([("day", s(day)), ("rank", n(rank))]))
    };
    for (day, rank) in [("2025年3月4日", "1"), ("2025-03-04", "-1.5")] {
        put_raw(&table, task(day, rank)).await;
        refused(Task::by_day().all(&table).await, Decode, &[]);
    }
    put_raw(&table, task("2025-03-04", "4711")).await;
    let error = refused(Task::update(1).set(|t| t.day, Date::default()).send(&table).await, InvalidKey, &["`rank`"]);
    assert!(!format!("{error:?}").contains("4711"), "{error}");
    Ok(())
}

#[tokio::test]
async fn a_change_to_a_key_only_field_removes_the_attribute_that_it_once_had() -> Result<()> {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "TASK", sk = "TASK", index(by_team, pk = "TEAM#<team>", sk = "TASK"))]
    struct Task {
        #[dynamo(key_only)]
        team: Option<String>,
    }

    let table = testing::table::<Task>().await?;
    let stored = [("pk", "TASK"), ("sk", "TASK"), ("team", "red"), ("by_team_pk", "TEAM#red"), ("by_team_sk", "TASK")];
    for team in [None, Some("blue".to_owned())] {
        put_raw(&table, item(stored.map(|(name, text)| (name, s(text))))).await;
        assert_eq!(Task::update().set(|t| t.team, team.clone()).returning_new().send(&table).await?.team, team);
        assert!(!get_raw(&table, "TASK", "TASK").await.unwrap().contains_key("team"));
    }
    Ok(())
}

#[tokio::test]
async fn adding_to_a_time_to_live_of_zero_does_not_store_a_duration() -> Result<()> {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "LEASE", sk = "LEASE")]
    struct Lease {
        #[dynamo(ttl(zero = "never"))]
        expires: u64,
    }

    let table = testing::table::<Lease>().await?;
    Lease { expires: 0 }.create().send(&table).await?;
    refused(Lease::update().add(|l| l.expires, 3_600).send(&table).await, InvalidValue, &["duration"]);
    Ok(())
}
