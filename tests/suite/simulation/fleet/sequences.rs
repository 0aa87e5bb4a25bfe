//! Short sequences that the simulation meets only by chance, each with its exact result.

use std::collections::BTreeMap;
use std::time::Duration;

use dynamo_entity::ErrorKind::{ConditionFailed, Decode, NotFound};
use dynamo_entity::prelude::*;
use dynamo_entity::testing::{self, Fault, Faults, TestTable};
use serde::{Deserialize, Serialize};

use super::fields::{NOTES, Path, STATS, Values};
use super::releases::{newer, older};
use super::requests::Request;
use super::{fleet_of, plain};
use crate::support::{put_raw, refused, scan_raw};

const ID: u8 = 1;

/// A profile with this name and these further fields.
fn profile(name: &str, more: &[(Path, &str)]) -> Values {
    let head = [("/name", name), ("/home/city", "Oslo")];
    Values(head.iter().chain(more).map(|(path, value)| (*path, (*value).to_owned())).collect())
}

fn with_stats(name: &str, rank: &str, more: &[(Path, &str)]) -> Values {
    profile(name, &[&[("/stats/rank", rank), ("/stats/venue/city", "Rome")], more].concat())
}

async fn table_with(first: Values) -> TestTable<newer::Profile> {
    let table = testing::table::<newer::Profile>().await.unwrap();
    newer::send(&table, ID, &Request::Create(first)).await.unwrap();
    table
}

async fn read(table: &TestTable<newer::Profile>) -> Values {
    Values::of(&newer::Profile::get(ID).consistent().send(table).await.unwrap())
}

#[tokio::test]
async fn replace_does_not_take_over_the_unknown_attributes_of_a_foreign_chunk() {
    let table = table_with(with_stats("Ann", "1", &[("/stats/trend", "Ann's")])).await;
    plain::send(&table, ID, &Request::Upsert(profile("Bob", &[]))).await.unwrap();
    let before = plain::read(&table, ID).await;

    let older = fleet_of(&table).older;
    let replace = Request::Replace(with_stats("Bob", "2", &[]));
    refused(older::send(&older, ID, &replace).await, Decode, &["stats", "adopt_chunk"]);
    assert_eq!(plain::read(&table, ID).await, before);

    older::send(&older, ID, &Request::Discard(STATS)).await.unwrap();
    older::send(&older, ID, &replace).await.unwrap();
    assert_eq!(read(&table).await, with_stats("Bob", "2", &[]));
}

#[tokio::test]
async fn replace_takes_a_second_request_only_where_it_adds_a_chunk() {
    let table = table_with(profile("Ann", &[])).await;
    for requests in [2, 1] {
        let faults = Faults::default();
        faults.record();
        let new = with_stats("Ann", "1", &[(NOTES, "new")]);
        newer::send(&table.with_faults(&faults), ID, &Request::Replace(new.clone())).await.unwrap();
        assert_eq!(faults.operations(), vec!["TransactWriteItems"; requests]);
        assert_eq!(read(&table).await, new);
    }
}

/// A `replace` of this entity reads first, because of the flattened field.
#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "PAGE#<id>", sk = "PAGE")]
struct Page {
    id: u8,
    #[dynamo(chunk("PAGE#TEXT", value))]
    text: String,
    #[serde(flatten)]
    labels: BTreeMap<String, String>,
}

#[tokio::test]
async fn a_batch_applies_a_replace_that_reads_first_and_refuses_only_that_of_a_missing_entity() {
    let table = testing::table::<Page>().await.unwrap();
    let page = |id, text: &str| Page { id, text: text.into(), labels: [("about".into(), text.into())].into() };
    page(1, "old").create().send(&table).await.unwrap();

    let error = Batch::write([page(1, "new").replace(), page(2, "new").replace()]).send(&table).await.unwrap_err();
    let failures: Vec<_> = error.failures().iter().map(|failure| (failure.request(), failure.kind())).collect();
    assert_eq!(failures, [(Some(1), NotFound)]);
    assert_eq!(Page::scan().consistent().all(&table).await.unwrap(), [page(1, "new")]);
}

#[tokio::test]
async fn an_update_that_discards_a_value_chunk_and_sets_it_stores_the_new_value() {
    let table = table_with(profile("Ann", &[(NOTES, "Ann's")])).await;
    older::send(&fleet_of(&table).older, ID, &Request::Upsert(profile("Bob", &[]))).await.unwrap();

    let bob = profile("Bob", &[(NOTES, "Bob's")]);
    newer::send(&table, ID, &Request::DiscardAndSet(NOTES, bob.clone())).await.unwrap();
    assert_eq!(read(&table).await, bob);
}

#[tokio::test]
async fn save_changes_does_not_overwrite_a_chunk_that_came_back_after_it_was_found_missing() {
    let table = table_with(profile("Ann", &[])).await;
    let faults = Faults::default().with_pause(Duration::from_secs(1));
    faults.next_on("TransactWriteItems", Fault::Delay).record();
    let slow = fleet_of(&table.with_faults(&faults)).older;

    let save = Request::SaveChanges { old: with_stats("Ann", "1", &[]), new: with_stats("Ann", "2", &[]) };
    let bring_back = async {
        while !faults.operations().iter().any(|operation| operation == "TransactWriteItems") {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        newer::send(&table, ID, &Request::Set(STATS, with_stats("Ann", "1", &[("/stats/trend", "up")]))).await
    };
    tokio::try_join!(older::send(&slow, ID, &save), bring_back).unwrap();
    assert_eq!(read(&table).await.get("/stats/trend").as_deref(), Some("up"));
}

#[tokio::test]
async fn save_changes_that_adds_a_chunk_keeps_the_unknown_fields_of_one_that_was_added_meanwhile() {
    let table = table_with(with_stats("Ann", "1", &[("/stats/trend", "up")])).await;
    let save = Request::SaveChanges { old: profile("Ann", &[]), new: with_stats("Ann", "2", &[]) };
    older::send(&fleet_of(&table).older, ID, &save).await.unwrap();
    assert_eq!(read(&table).await, with_stats("Ann", "2", &[("/stats/trend", "up")]));
}

#[tokio::test]
async fn a_head_that_is_put_back_does_not_get_the_chunk_of_a_later_entity() {
    let table = table_with(with_stats("Ann", "1", &[])).await;
    let head = scan_raw(&table).await.into_iter().find(|item| item.contains_key("name")).unwrap();
    newer::send(&table, ID, &Request::Upsert(with_stats("Bob", "2", &[]))).await.unwrap();
    put_raw(&table, head).await;

    refused(newer::Profile::get(ID).send(&table).await, Decode, &["stats", "adopt_chunk"]);
    newer::send(&table, ID, &Request::Discard(STATS)).await.unwrap();
    assert_eq!(read(&table).await, profile("Ann", &[]));
}

#[tokio::test]
async fn a_foreign_chunk_does_not_pass_the_condition_of_a_write_to_the_head() {
    let table = table_with(profile("Ann", &[(NOTES, "Ann's")])).await;
    let delete = || newer::Profile::delete(ID).when(|p| p.notes.eq("Ann's"));
    older::send(&fleet_of(&table).older, ID, &Request::Upsert(profile("Bob", &[]))).await.unwrap();
    refused(delete().send(&table).await, Decode, &["notes", "adopt_chunk"]);

    newer::Profile::update(ID).adopt_chunk(|p| p.notes).send(&table).await.unwrap();
    delete().send(&table).await.unwrap();
    refused(delete().send(&table).await, ConditionFailed, &[]);
}
