//! `save_changes` writes what its caller changed, and keeps what another writer stored in the meantime.

use std::collections::{BTreeMap, HashSet};

use dynamo_entity::ErrorKind::{NotFound, VersionConflict};
use dynamo_entity::Result;
use dynamo_entity::prelude::*;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{raw, stored, table_with};
use crate::support::{get_raw, n, put_raw, refused, s, scan_raw};

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Post {
    title: String,
    #[serde(default)]
    meta: Meta,
    #[serde(default)]
    votes: BTreeMap<String, u32>,
    #[serde(default)]
    links: Vec<Link>,
    #[dynamo(chunk = "A#STATS")]
    stats: Option<Stats>,
}

#[derive(Clone, Debug, Default, PartialEq, DynamoDocument, Serialize, Deserialize)]
#[serde(default)]
struct Meta {
    #[serde(alias = "lang")]
    language: String,
    tags: HashSet<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Link {
    url: String,
    clicks: u32,
}

#[derive(Clone, Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u32,
    likes: u32,
}

async fn read(posts: &Table<Post>) -> Post {
    Post::get().consistent().send(posts).await.unwrap().unwrap()
}

async fn save(posts: &Table<Post>, old: &Post, change: impl FnOnce(&mut Post)) -> Result<()> {
    let mut new = old.clone();
    change(&mut new);
    new.save_changes(old).send(posts).await
}

#[tokio::test]
async fn a_change_in_a_chunk_keeps_what_another_writer_added_beside_it() -> Result<()> {
    let stats = raw(&json!({"sk": "A#STATS", "views": 1, "likes": 1, "shares": 4}));
    let posts = table_with([raw(&json!({"title": "a"})), stats]).await;
    let old = read(&posts).await;
    Post::update().add(|p| p.stats.views, 50).send(&posts).await?;
    save(&posts, &old, |post| post.stats = Some(Stats { views: 1, likes: 2 })).await?;
    let chunk = get_raw(&posts, "A", "A#STATS").await.unwrap();
    assert_eq!([&chunk["views"], &chunk["likes"], &chunk["shares"]], [&n(51), &n(2), &n(4)]);
    Ok(())
}

#[tokio::test]
async fn a_change_in_a_chunk_that_another_writer_removed_leaves_no_half_of_it() {
    let posts = table_with([raw(&json!({"title": "a"}))]).await;
    let old = Post { stats: Some(Stats { views: 1, likes: 1 }), ..read(&posts).await };
    let new = Some(Stats { views: 1, likes: 2 });
    save(&posts, &old, |post| post.stats.clone_from(&new)).await.unwrap();
    assert_eq!(read(&posts).await.stats, new);
}

#[tokio::test]
async fn an_equal_set_in_another_order_does_not_bring_a_removed_member_back() -> Result<()> {
    let with_tags =
        |title: &str, first: u32| raw(&json!({"title": title, "meta": {"tags": (first..40).collect::<Vec<_>>()}}));
    let posts = table_with([with_tags("a", 0)]).await;
    // Each read has a hasher of its own, so the two sets are in different orders.
    let (old, new) = (read(&posts).await, Post { title: "b".into(), ..read(&posts).await });
    put_raw(&posts, with_tags("a", 1)).await;
    new.save_changes(&old).send(&posts).await?;
    assert_eq!(stored(&posts).await, with_tags("b", 1));
    Ok(())
}

#[tokio::test]
async fn a_nested_change_keeps_a_field_of_newer_code_beside_it() -> Result<()> {
    let post = |language: &str, clicks: u32| {
        let links = json!([{"url": "x", "clicks": clicks, "rel": "next"}, {"url": "y", "clicks": 0, "rel": "prev"}]);
        raw(&json!({"title": "a", "meta": {"language": language, "licence": "MIT"}, "links": links}))
    };
    let posts = table_with([post("en", 0)]).await;
    save(&posts, &read(&posts).await, |post| post.meta.language = "no".into()).await?;
    assert_eq!(stored(&posts).await, post("no", 0));
    save(&posts, &read(&posts).await, |post| post.links[0].clicks = 1).await?;
    assert_eq!(stored(&posts).await, post("no", 1));
    Ok(())
}

#[tokio::test]
async fn a_nested_value_under_an_alias_moves_to_its_current_name() -> Result<()> {
    let posts = table_with([raw(&json!({"title": "a", "meta": {"lang": "en", "licence": "MIT"}}))]).await;
    save(&posts, &read(&posts).await, |post| post.meta.language = "no".into()).await?;
    assert_eq!(stored(&posts).await, raw(&json!({"title": "a", "meta": {"language": "no", "licence": "MIT"}})));
    Ok(())
}

#[tokio::test]
async fn writers_that_start_from_one_state_each_keep_their_entry_of_a_map() -> Result<()> {
    for start in [json!({"title": "a"}), json!({"title": "a", "votes": {}})] {
        let posts = table_with([raw(&start)]).await;
        let old = read(&posts).await;
        let votes: BTreeMap<_, _> = (0..8).map(|voter| (format!("v{voter}"), voter)).collect();
        let saves = votes.clone().into_iter().map(|vote| save(&posts, &old, |post| post.votes.extend([vote])));
        try_join_all(saves).await?;
        assert_eq!(stored(&posts).await, raw(&json!({"title": "a", "votes": votes})));
    }
    Ok(())
}

#[tokio::test]
async fn writers_that_change_different_fields_of_a_missing_document_both_count() -> Result<()> {
    let posts = table_with([raw(&json!({"title": "a"}))]).await;
    let old = read(&posts).await;
    tokio::try_join!(
        save(&posts, &old, |post| post.meta.language = "no".into()),
        save(&posts, &old, |post| post.meta.tags = [7].into()),
    )?;
    assert_eq!(stored(&posts).await, raw(&json!({"title": "a", "meta": {"language": "no", "tags": [7]}})));
    Ok(())
}

#[tokio::test]
async fn a_change_to_an_entity_that_another_writer_deleted_creates_nothing() {
    let posts = table_with([]).await;
    refused(save(&posts, &Post::default(), |post| post.meta.language = "no".into()).await, NotFound, &[]);
    assert_eq!(scan_raw(&posts).await, []);
}

#[tokio::test]
async fn no_change_with_or_create_creates_a_missing_entity_and_leaves_a_stored_one() -> Result<()> {
    let posts = table_with::<Post>([]).await;
    for title in ["first", "second"] {
        let post = Post { title: title.into(), ..Post::default() };
        post.save_changes(&post).or_create(&post).send(&posts).await?;
        assert_eq!(stored(&posts).await["title"], s("first"));
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Payer {
    #[serde(flatten)]
    method: Method,
    #[serde(flatten)]
    contact: Contact,
    backup: Option<Method>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Method {
    Card { number: String, month: u8 },
    Bank { iban: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Contact {
    #[serde(alias = "mail")]
    email: Option<String>,
}

fn card(month: u8) -> Method {
    Method::Card { number: "42".into(), month }
}

fn bank() -> Method {
    Method::Bank { iban: "NO93".into() }
}

#[tokio::test]
async fn a_change_to_a_flattened_variant_that_another_writer_replaced_is_a_conflict() -> Result<()> {
    let payers = table_with::<Payer>([raw(&json!({"kind": "Card", "number": "42", "month": 1}))]).await;
    let old = Payer::get().send(&payers).await?.unwrap();
    Payer { method: bank(), ..old.clone() }.save_changes(&old).send(&payers).await?;
    refused(Payer { method: card(2), ..old.clone() }.save_changes(&old).send(&payers).await, VersionConflict, &[]);
    assert_eq!(stored(&payers).await, raw(&json!({"kind": "Bank", "iban": "NO93"})));
    Ok(())
}

#[tokio::test]
async fn a_change_to_a_nested_variant_that_another_writer_replaced_writes_it_whole() -> Result<()> {
    let payer = |backup: Method| raw(&json!({"kind": "Bank", "iban": "NO93", "backup": backup}));
    let payers = table_with::<Payer>([payer(card(1))]).await;
    let old = Payer::get().send(&payers).await?.unwrap();
    put_raw(&payers, payer(bank())).await;
    Payer { backup: Some(card(2)), ..old.clone() }.save_changes(&old).send(&payers).await?;
    assert_eq!(stored(&payers).await, payer(card(2)));
    Ok(())
}

#[tokio::test]
async fn a_flattened_value_under_an_alias_moves_to_its_current_name() -> Result<()> {
    for email in [Some("new@example.com".to_owned()), None] {
        let start = raw(&json!({"kind": "Bank", "iban": "NO93", "mail": "old@example.com"}));
        let payers = table_with::<Payer>([start]).await;
        let old = Payer::get().send(&payers).await?.unwrap();
        let new = Payer { contact: Contact { email: email.clone() }, ..old.clone() };
        new.save_changes(&old).send(&payers).await?;
        assert_eq!(stored(&payers).await, raw(&json!({"kind": "Bank", "iban": "NO93", "email": email})));
    }
    Ok(())
}
