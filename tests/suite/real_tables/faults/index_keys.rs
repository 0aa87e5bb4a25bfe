//! An index key that other code left behind selects no entity and fills no field, unless the field lives in that key.

use dynamo_entity::prelude::*;
use dynamo_entity::tooling::FindingKind::StaleIndexKey;
use dynamo_entity::{Item, Result, tooling};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{findings, raw, stored, table_with};
use crate::support::s;

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A", index(by_city, pk = "CITY#<city>", sk = "<at>"))]
struct Visit {
    city: String,
    at: Timestamp,
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[tokio::test]
async fn an_entry_under_a_stale_key_is_not_a_result() -> Result<()> {
    let (old, new) = ("2025-03-04T05:06:07.000000000Z", "2026-01-01T00:00:00.000000000Z");
    let moved = json!({"city": "Rome", "at": old, "by_city_pk": "CITY#Oslo", "by_city_sk": old});
    let visits = table_with::<Visit>([raw(&moved)]).await;
    assert_eq!(Visit::by_city("Oslo").all(&visits).await?, []);
    assert_eq!(Visit::by_city("Oslo").count(&visits).await?, 0);
    assert_eq!(findings(&visits).await, [StaleIndexKey]);

    let delayed = json!({"city": "Oslo", "at": new, "by_city_pk": "CITY#Oslo", "by_city_sk": old});
    let visits = table_with::<Visit>([raw(&delayed)]).await;
    assert_eq!(Visit::by_city("Oslo").at_in(..time(new)).all(&visits).await?, []);
    assert_eq!(Visit::by_city("Oslo").count(&visits).await?, 1);
    Ok(())
}

#[tokio::test]
async fn a_range_finds_an_entry_whose_time_is_spelled_otherwise() -> Result<()> {
    for at in ["2025-03-04T05:06:07.120Z", "2025-03-04T05:06:07Z", "2025-03-04T05:06:07+00:00"] {
        let entry = json!({"city": "Oslo", "at": at, "by_city_pk": "CITY#Oslo", "by_city_sk": at});
        let visits = table_with::<Visit>([raw(&entry)]).await;
        let day = || Visit::by_city("Oslo").at_in(time("2025-03-04T00:00:00Z")..time("2025-03-05T00:00:00Z"));
        assert_eq!(day().all(&visits).await?, [Visit { city: "Oslo".into(), at: time(at) }]);
        assert_eq!(day().count(&visits).await?, 1);
    }
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A", index(by_user, pk = "USER#<approver>", sk = "DRAFT"))]
struct Draft {
    author: String,
    approver: Option<String>,
}

/// The index key is from when `approver` was still there, or from when the index went by `author`.
fn draft_without_approver() -> Item {
    raw(&json!({"author": "bob", "by_user_pk": "USER#bob", "by_user_sk": "DRAFT"}))
}

#[tokio::test]
async fn a_missing_option_is_none_whatever_an_index_key_says_and_the_key_is_a_finding() -> Result<()> {
    let drafts = table_with::<Draft>([draft_without_approver()]).await;
    assert_eq!(Draft::get().send(&drafts).await?, Some(Draft { author: "bob".into(), approver: None }));
    assert_eq!(Draft::by_user("bob").all(&drafts).await?, []);
    assert_eq!(Draft::query().filter(|d| d.approver.is_none()).count(&drafts).await?, 1);
    assert!(tooling::audit(&drafts).run().await?.to_string().contains("only copy"));
    assert_eq!(tooling::backfill(&drafts).run().await?.repaired, 0);
    assert_eq!(stored(&drafts).await, draft_without_approver());
    Ok(())
}

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A", index(by_owner, pk = "OWNER#<owner>", sk = "<rank:02>"))]
struct Task {
    #[dynamo(key_only)]
    owner: Option<String>,
    rank: u8,
}

fn task(owner: Option<&str>, rank: u8) -> (Task, Item) {
    let item = match owner {
        Some(owner) => {
            json!({"rank": rank, "by_owner_pk": format!("OWNER#{owner}"), "by_owner_sk": format!("{rank:02}")})
        }
        None => json!({"rank": rank}),
    };
    (Task { owner: owner.map(Into::into), rank }, raw(&item))
}

async fn assert_task(tasks: &Table<Task>, owner: Option<&str>, rank: u8) {
    let (entity, item) = task(owner, rank);
    assert_eq!(stored(tasks).await, item);
    assert_eq!(Task::get().send(tasks).await.unwrap().as_ref(), Some(&entity));
    assert_eq!(Task::by_owner(owner.unwrap_or("ann")).first(tasks).await.unwrap(), owner.map(|_| entity));
    assert_eq!(findings(tasks).await, []);
}

#[tokio::test]
async fn updates_keep_a_key_only_option_in_the_key_of_its_sparse_index() -> Result<()> {
    let tasks = table_with::<Task>([task(Some("ann"), 1).1]).await;
    assert_task(&tasks, Some("ann"), 1).await;
    Task::update().add(|t| t.rank, 1).send(&tasks).await?;
    assert_task(&tasks, Some("ann"), 2).await;
    Task::update().set_if_absent(|t| t.owner, "bob").send(&tasks).await?;
    assert_task(&tasks, Some("ann"), 2).await;
    Task::update().remove(|t| t.owner).send(&tasks).await?;
    assert_task(&tasks, None, 2).await;
    Task::update().set(|t| t.rank, 3).send(&tasks).await?;
    assert_task(&tasks, None, 3).await;
    Task::update().set_if_absent(|t| t.owner, "b#b").send(&tasks).await?;
    assert_task(&tasks, Some("b#b"), 3).await;
    assert_eq!(tooling::backfill(&tasks).run().await?.repaired, 0);
    Ok(())
}

#[tokio::test]
async fn whole_writes_keep_a_key_only_option_in_the_key_of_its_sparse_index() -> Result<()> {
    let tasks = table_with::<Task>([]).await;
    let mut old = task(Some("ann"), 1).0;
    old.create().send(&tasks).await?;
    assert_task(&tasks, Some("ann"), 1).await;
    let states = [(Some("bob"), 1), (Some("bob"), 2), (None, 2), (Some("ann"), 1)];
    for (owner, rank) in states {
        task(owner, rank).0.replace().send(&tasks).await?;
        assert_task(&tasks, owner, rank).await;
    }
    for (owner, rank) in states {
        let new = task(owner, rank).0;
        new.save_changes(&old).send(&tasks).await?;
        assert_task(&tasks, owner, rank).await;
        old = new;
    }
    Ok(())
}

#[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
enum Status {
    Open,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A", index(by_status, pk = "S#<status>", sk = "JOB"))]
struct Job {
    status: Status,
    tries: u8,
}

fn paused_job() -> Item {
    raw(&json!({"status": "Paused", "tries": 0, "by_status_pk": "S#Paused", "by_status_sk": "JOB"}))
}

#[tokio::test]
async fn a_backfill_leaves_the_key_of_a_variant_that_it_reads_as_the_catch_all() -> Result<()> {
    let jobs = table_with::<Job>([paused_job()]).await;
    assert_eq!(tooling::backfill(&jobs).run().await?.repaired, 0);
    assert_eq!(stored(&jobs).await, paused_job());
    Ok(())
}

#[tokio::test]
async fn a_change_beside_a_variant_that_reads_as_the_catch_all_leaves_it_and_its_key() -> Result<()> {
    let jobs = table_with::<Job>([paused_job()]).await;
    let old = Job::get().send(&jobs).await?.unwrap();
    Job { status: Status::Unknown, tries: 1 }.save_changes(&old).send(&jobs).await?;
    let after = stored(&jobs).await;
    assert_eq!([&after["status"], &after["by_status_pk"]], [&s("Paused"), &s("S#Paused")]);
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A", index(by_status, pk = "S#<status>", sk = "<tries:02>"))]
struct Ranked {
    status: Status,
    tries: u8,
}

#[tokio::test]
async fn an_update_of_another_part_keeps_the_catch_all_out_of_the_index_key() -> Result<()> {
    let paused = |tries: u8| {
        raw(
            &json!({"status": "Paused", "tries": tries, "by_status_pk": "S#Paused", "by_status_sk": format!("{tries:02}")}),
        )
    };
    let jobs = table_with::<Ranked>([paused(0)]).await;
    Ranked::update().set(|j| j.tries, 1).send(&jobs).await?;
    assert_eq!(stored(&jobs).await, paused(1));
    Ok(())
}
