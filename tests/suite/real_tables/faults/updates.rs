//! An update builds on what a read returns, and keeps the form and the unit of what is stored.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::ErrorKind::InvalidValue;
use dynamo_entity::Result;
use dynamo_entity::prelude::*;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::{raw, stored, table_with};
use crate::support::{item, n, refused};

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Page {
    #[serde(default)]
    counts: BTreeMap<String, u32>,
    #[serde(default)]
    team: Team,
    #[serde(default)]
    teams: BTreeMap<Uuid, Team>,
}

#[derive(Debug, Default, DynamoDocument, Serialize, Deserialize)]
struct Team {
    seats: u32,
    members: BTreeSet<String>,
}

#[tokio::test]
async fn a_sum_in_a_missing_map_or_document_starts_from_its_default() -> Result<()> {
    let pages = table_with::<Page>([raw(&json!({}))]).await;
    Page::update().add(|p| p.counts.key("x"), 1).add(|p| p.team.seats, 2).send(&pages).await?;
    assert_eq!(stored(&pages).await, raw(&json!({"counts": {"x": 1}, "team": {"seats": 2, "members": []}})));
    Ok(())
}

#[tokio::test]
async fn sums_that_meet_a_missing_map_at_once_all_count() -> Result<()> {
    let pages = table_with::<Page>([raw(&json!({}))]).await;
    let keys = ["x", "y", "x", "x", "y", "x", "z", "x"];
    try_join_all(keys.map(|key| Page::update().add(|p| p.counts.key(key), 1).send(&pages))).await?;
    assert_eq!(stored(&pages).await, raw(&json!({"counts": {"x": 5, "y": 2, "z": 1}})));
    Ok(())
}

#[tokio::test]
async fn a_change_inside_an_entry_moves_it_from_another_spelling_of_its_key() -> Result<()> {
    let page = |key: String, seats: u32| raw(&json!({"teams": {key: {"seats": seats, "members": []}}}));
    let id = Uuid::max();
    let pages = table_with::<Page>([page(format!("{id:X}"), 1)]).await;
    Page::update().add(|p| p.teams.key(id).seats, 1).send(&pages).await?;
    assert_eq!(stored(&pages).await, page(id.to_string(), 2));
    Ok(())
}

#[tokio::test]
async fn a_nested_set_that_is_stored_as_a_set_stays_one() -> Result<()> {
    let mut page = raw(&json!({}));
    let team = item([("seats", n(1)), ("members", AttributeValue::Ss(vec!["ann".into()]))]);
    page.insert("team".into(), AttributeValue::M(team));
    let pages = table_with::<Page>([page]).await;
    let members = || async {
        let members = stored(&pages).await["team"].as_m().unwrap()["members"].as_ss().unwrap().clone();
        Vec::from_iter(BTreeSet::from_iter(members))
    };
    Page::update().add_members(|p| p.team.members, ["bob", "ann"]).send(&pages).await?;
    assert_eq!(members().await, ["ann", "bob"]);
    Page::update().remove_members(|p| p.team.members, ["ann"]).send(&pages).await?;
    assert_eq!(members().await, ["bob"]);
    Ok(())
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Note {
    text: String,
    #[dynamo(updated_at)]
    updated: i64,
}

#[tokio::test]
async fn no_write_turns_an_updated_at_in_milliseconds_back() -> Result<()> {
    let before = raw(&json!({"text": "a", "updated": 1_741_064_767_120_i64}));
    let notes = table_with::<Note>([before.clone()]).await;
    let old = Note::get().send(&notes).await?.unwrap();
    let new = Note { text: "b".into(), ..old };
    let update = Note::update().set(|n| n.text, "b").into_any();
    for write in [update, new.replace().into_any(), new.save_changes(&old).into_any()] {
        refused(write.send(&notes).await, InvalidValue, &["updated", "milliseconds"]);
        assert_eq!(stored(&notes).await, before);
    }
    Ok(())
}
