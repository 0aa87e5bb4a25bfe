//! serde's attributes give one name and one format, in items, filters and updates alike.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::prelude::*;
use dynamo_entity::{ErrorKind, Result, testing};
use serde::{Deserialize, Serialize};

use crate::support::{item, n, put_raw, refused, s, scan_raw};

type Utc = chrono::DateTime<chrono::Utc>;

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "TICKET#<type>", sk = "<opened_at:s>")]
#[serde(rename_all = "PascalCase")]
struct Ticket {
    r#type: String,
    #[serde(with = "chrono::serde::ts_seconds")]
    opened_at: Utc,
    #[serde(with = "chrono::serde::ts_milliseconds_option")]
    closed_at: Option<Utc>,
    #[serde(rename = "count#")]
    reply_count: u32,
    #[serde(skip)]
    cached: u32,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Clone, Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Origin {
    user_agent: String,
    trace: Vec<u8>,
}

fn at(seconds: i64) -> Utc {
    Utc::from_timestamp(seconds, 0).unwrap()
}

fn ticket() -> Ticket {
    let origin = Origin { user_agent: "curl".into(), trace: vec![9] };
    Ticket { r#type: "bug".into(), opened_at: at(60), closed_at: None, reply_count: 1, cached: 0, origin }
}

#[tokio::test]
async fn names_and_formats_are_the_same_in_items_filters_and_updates() -> Result<()> {
    let table = testing::table::<Ticket>().await?;
    ticket().create().send(&table).await?;
    assert_eq!(
        Ticket::query("bug").filter(|t| t.closed_at.is_none() & t.opened_at.ge(at(60))).all(&table).await?,
        [ticket()]
    );

    Ticket::update("bug", at(60))
        .set(|t| t.closed_at, at(90))
        .add(|t| t.reply_count, 1)
        .set(|t| t.origin.user_agent, "wget")
        .when(|t| t.r#type.eq("bug") & t.origin.user_agent.starts_with("cu"))
        .send(&table)
        .await?;
    let keys = [("pk", s("TICKET#bug")), ("sk", s("1970-01-01T00:01:00Z"))];
    let fields =
        [("Type", s("bug")), ("OpenedAt", n(60)), ("ClosedAt", n(90_000)), ("count#", n(2)), ("user-agent", s("wget"))];
    assert_eq!(
        scan_raw(&table).await,
        [item(keys.into_iter().chain(fields).chain([("trace", AttributeValue::L(vec![n(9)]))]))]
    );
    assert_eq!(Ticket::scan().filter(|t| t.closed_at.gt(at(89)) & t.reply_count.eq(2)).count(&table).await?, 1);
    Ok(())
}

#[tokio::test]
async fn a_field_with_its_own_format_is_recovered_from_its_key_and_flattened_bytes_read_from_binary() -> Result<()> {
    let table = testing::table::<Ticket>().await?;
    let keys = [("pk", s("TICKET#bug")), ("sk", s("1970-01-01T00:01:00Z"))];
    put_raw(
        &table,
        item(keys.into_iter().chain([
            ("count#", n(1)),
            ("user-agent", s("curl")),
            ("trace", AttributeValue::B(Blob::new([9]))),
        ])),
    )
    .await;
    assert_eq!(Ticket::get("bug", at(60)).send(&table).await?, Some(ticket()));
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "OPEN#<id>", sk = "A", index(by_id, pk = "ID#<id>"), constant(Kind = "open"))]
struct Open {
    id: String,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

#[tokio::test]
async fn a_flattened_map_neither_gains_nor_overwrites_the_attributes_of_the_crate() -> Result<()> {
    let table = testing::table::<Open>().await?;
    let open = |name: &str| Open { id: "a".into(), rest: [(name.to_owned(), "x".to_owned())].into() };
    open("colour").create().send(&table).await?;
    assert_eq!(Open::by_id("a").all(&table).await?, [open("colour")]);
    for taken in ["pk", "by_id_pk", "Kind", "id"] {
        refused(open(taken).upsert().send(&table).await, ErrorKind::InvalidValue, &[taken]);
        refused(
            Open::update("a").set(|o| o.rest.key(taken), "x").send(&table).await,
            ErrorKind::InvalidValue,
            &[taken],
        );
    }
    assert_eq!(Open::get("a").send(&table).await?, Some(open("colour")));
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "D", sk = "D")]
#[serde(deny_unknown_fields)]
struct Defaults {
    #[serde(default = "some")]
    limit: Option<u32>,
    #[serde(default = "one")]
    roles: BTreeSet<u32>,
    #[serde(default, alias = "old_name", skip_serializing_if = "String::is_empty")]
    name: String,
}

#[allow(clippy::unnecessary_wraps, reason = "it is the default of an `Option`")]
fn some() -> Option<u32> {
    Some(10)
}

fn one() -> BTreeSet<u32> {
    [1].into()
}

#[tokio::test]
async fn none_and_an_empty_set_are_not_mistaken_for_a_default() -> Result<()> {
    let table = testing::table::<Defaults>().await?;
    put_raw(&table, item([("pk", s("D")), ("sk", s("D")), ("old_name", s("x"))])).await;
    assert_eq!(Defaults::get().send(&table).await?, Some(Defaults { limit: some(), roles: one(), name: "x".into() }));

    let empty = Defaults { limit: None, roles: BTreeSet::new(), name: String::new() };
    empty.replace().send(&table).await?;
    assert_eq!(Defaults::get().send(&table).await?, Some(empty));
    Ok(())
}
