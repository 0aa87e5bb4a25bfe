//! A filter and a `when` give the answer that Rust gives for the entity that a read returns.

use std::collections::{BTreeMap, HashSet};

use dynamo_entity::ErrorKind::{ConditionFailed, TooLarge};
use dynamo_entity::prelude::*;
use dynamo_entity::{Condition, Delete, testing};
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use serde_with::{As, DisplayFromStr, PickFirst, Same};
use uuid::Uuid;

use super::{raw, stored, table_with};
use crate::support::{refused, scan_raw};

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Sample {
    #[serde(default)]
    archived: bool,
    #[serde(default = "yes")]
    protected: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(alias = "nickname")]
    nick: Option<String>,
    bonus: Option<i32>,
    #[serde(default = "some_two")]
    limit: Option<i32>,
    at: Option<Timestamp>,
    price: Option<Decimal>,
    token: Option<Uuid>,
    #[serde(default, with = "As::<PickFirst<(Same, DisplayFromStr)>>")]
    loose: u32,
    visit: Option<Visit>,
    #[serde(default)]
    groups: BTreeMap<String, HashSet<u8>>,
    #[serde(default)]
    seats: BTreeMap<Uuid, u8>,
    #[serde(default)]
    tallies: BTreeMap<Status, u8>,
    span: Option<Span>,
    status: Option<Status>,
    front: Option<Side>,
    back: Option<Side>,
    #[serde(default)]
    history: Vec<Status>,
    shape: Option<Shape>,
}

#[derive(Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
struct Visit {
    at: Timestamp,
}

/// A read puts the two ends in order.
#[derive(Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
#[serde(try_from = "Ends")]
struct Span {
    low: u8,
    high: u8,
}

#[derive(Deserialize)]
struct Ends {
    low: u8,
    high: u8,
}

impl TryFrom<Ends> for Span {
    type Error = &'static str;

    fn try_from(Ends { low, high }: Ends) -> Result<Self, Self::Error> {
        if low == high { Err("empty") } else { Ok(Self { low: low.min(high), high: low.max(high) }) }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, KeyPart, Serialize, Deserialize)]
enum Status {
    #[serde(alias = "New")]
    Open,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, KeyPart, Serialize, Deserialize)]
enum Side {
    Left,
    Right,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(u8),
    #[serde(other)]
    Unknown,
}

fn yes() -> bool {
    true
}

#[allow(clippy::unnecessary_wraps, reason = "it is the default of an `Option`")]
fn some_two() -> Option<i32> {
    Some(2)
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// Asserts of each test that it holds for an item with these attributes and that its negation does not.
macro_rules! assert_hold {
    ($attributes:tt, |$paths:ident| $($test:expr),+ $(,)?) => {$(
        let queries = [Sample::query().filter(|$paths| $test), Sample::query().filter(|$paths| !$test)];
        let deletes = [Sample::delete().when(|$paths| $test), Sample::delete().when(|$paths| !$test)];
        Box::pin(assert_first_alone_holds(stringify!($test), &json!($attributes), queries, deletes)).await;
    )+};
}

async fn assert_first_alone_holds(
    test: &str,
    attributes: &Json,
    queries: [SampleDynamoQuery; 2],
    [holding, failing]: [Delete<Sample>; 2],
) {
    let table = table_with::<Sample>([raw(attributes)]).await;
    for (query, expected) in queries.into_iter().zip([1, 0]) {
        let context = format!("{test} on {attributes}: {}", query.explain());
        assert_eq!(query.clone().all(&table).await.expect(&context).len(), expected, "{context}");
        assert_eq!(query.count(&table).await.expect(&context), expected, "{context}");
    }
    let refusal = failing.send(&table).await.map_err(|error| error.kind());
    assert_eq!(refusal, Err(ConditionFailed), "{test} on {attributes}");
    assert_eq!(stored(&table).await, raw(attributes));
    holding.send(&table).await.expect(test);
    assert_eq!(scan_raw(&table).await, []);
}

#[tokio::test]
async fn a_missing_attribute_is_tested_as_its_default() {
    assert_hold!({}, |s| s.archived.eq(false), s.protected.eq(true), s.limit.gt(1), s.archived.ne(s.protected));
    assert_hold!({"protected": false, "limit": null}, |s| s.protected.ne(true), s.limit.is_none());
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto fails on the size of a missing attribute")]
async fn a_list_that_serde_skipped_has_the_size_zero() {
    assert_hold!({}, |s| s.notes.size().eq(0), s.notes.size().lt(2), s.notes.eq(Vec::new()), !s.notes.contains("a"));
}

#[tokio::test]
async fn a_value_under_an_alias_is_tested_unless_the_current_name_is_there_too() {
    assert_hold!({"nickname": "ann"}, |s| s.nick.is_some(), s.nick.eq("ann"), s.nick.starts_with("a"));
    assert_hold!({"nickname": "ann", "nick": "bob"}, |s| s.nick.eq("bob"), s.nick.ne("ann"));
    assert_hold!({"nickname": null}, |s| s.nick.is_none());
}

#[tokio::test]
async fn two_fields_are_compared_as_they_read_where_either_is_null_or_missing() {
    assert_hold!({"bonus": null}, |s| s.bonus.ne(s.limit), s.limit.ne(s.bonus));
    assert_hold!({}, |s| s.bonus.ne(s.limit));
    assert_hold!({"limit": null}, |s| s.bonus.eq(s.limit));
    assert_hold!({"bonus": null, "limit": null}, |s| s.bonus.eq(s.limit));
    assert_hold!({"bonus": 2}, |s| s.bonus.eq(s.limit), s.bonus.le(s.limit));
}

#[tokio::test]
async fn a_time_is_compared_as_an_instant_however_it_is_spelled() {
    let at = time("2025-03-04T05:06:07.12Z");
    assert_hold!({"at": "2025-03-04T05:06:07.120Z"}, |s| s.at.eq(at), s.at.le(at), s.at.between(at, at));
    let noon = time("2025-03-04T12:00:00Z");
    assert_hold!({"at": "2025-03-04T10:00:00-08:00"}, |s| !s.at.lt(noon), s.at.gt(noon));
    assert_hold!({"at": "2025-03-04T13:00:00.0000+05:30"}, |s| s.at.lt(noon));
    assert_hold!({"visit": {"at": "2025-03-04T04:00:00-08:00"}}, |s| s.visit.at.eq(noon), s.visit.eq(Visit { at: noon }));
}

#[tokio::test]
async fn a_decimal_is_compared_by_value_whatever_its_scale() {
    let zero = Decimal::new(525, 2) - Decimal::new(525, 2);
    assert_hold!({"price": zero}, |s| s.price.eq(Decimal::ZERO));
    let price = Decimal::new(15, 1);
    assert_hold!({"price": "1.50"}, |s| s.price.eq(price), s.price.is_in([Decimal::ONE, price]));
}

const TOKEN: Uuid = Uuid::from_u128(0xabcd_ef01_2345_4678_9abc_def0_1234_5678);

#[tokio::test]
async fn a_uuid_is_equal_in_upper_case_and_without_hyphens() {
    assert_hold!({"token": format!("{TOKEN:X}")}, |s| s.token.eq(TOKEN), s.token.ne(Uuid::nil()));
    assert_hold!({"token": TOKEN.simple().to_string()}, |s| s.token.eq(TOKEN));
}

#[tokio::test]
async fn a_map_is_equal_however_its_keys_are_spelled() {
    let seats = |seat| BTreeMap::from([(TOKEN, seat)]);
    assert_hold!({"seats": {format!("{TOKEN:X}"): 7}}, |s| s.seats.eq(seats(7)), s.seats.ne(seats(8)));
}

#[tokio::test]
async fn a_path_finds_an_entry_whose_key_is_spelled_otherwise() {
    for key in [format!("{TOKEN:X}"), TOKEN.simple().to_string()] {
        assert_hold!({"seats": {&key: 7}}, |s| s.seats.key(TOKEN).eq(7), s.seats.key(TOKEN).exists());
    }
    assert_hold!({"tallies": {"New": 7}}, |s| s.tallies.key(Status::Open).gt(6), s.tallies.key(Status::Closed).ne(7));
    assert_hold!({"groups": {"A": [1]}}, |s| s.groups.key("a").not_exists());
}

#[tokio::test]
async fn tests_of_variants_and_of_entries_take_one_request_on_this_designs_own_items() {
    let table = table_with::<Sample>([raw(&json!({"status": "Open", "shape": {"Circle": 1}, "seats": {}}))]).await;
    let (metered, meter) = table.metered();
    let delete = Sample::delete()
        .when(|s| s.status.ne(Status::Closed) & s.shape.ne(Shape::Point) & s.shape.ne(Shape::Unknown))
        .when(|s| s.seats.key(TOKEN).not_exists() & s.seats.key(TOKEN).ne(7));
    delete.send(&metered).await.unwrap();
    assert_eq!((meter.requests(), scan_raw(&table).await), (1, vec![]));
}

#[tokio::test]
async fn a_set_in_a_map_is_equal_in_any_order() {
    let members = || HashSet::from([1, 2, 3]);
    assert_hold!(
        {"groups": {"a": [3, 1, 2, 1]}},
        |s| s.groups.key("a").eq(members()),
        s.groups.key("a").ne(HashSet::from([1, 2])),
        s.groups.eq(BTreeMap::from([("a".to_owned(), members())])),
    );
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto fails on an ordering of text against a number")]
async fn a_number_that_a_helper_reads_from_text_is_compared_as_a_number() {
    assert_hold!({"loose": "7"}, |s| s.loose.gt(5), s.loose.lt(10), s.loose.eq(7));
}

#[tokio::test]
async fn the_size_of_text_is_its_length_in_bytes() {
    assert_hold!({"nick": "é𝄞"}, |s| s.nick.size().eq(6), s.nick.size().gt(5), s.nick.size().ne(2), s.nick.size().ne(3));
}

#[tokio::test]
async fn a_converted_document_is_tested_as_its_conversion_returns_it() {
    assert_hold!({"span": {"low": 9, "high": 1}}, |s| s.span.eq(Span { low: 1, high: 9 }));
}

#[tokio::test]
async fn a_unit_variant_is_equal_under_an_alias_and_as_the_catch_all() {
    assert_hold!({"status": "New"}, |s| s.status.eq(Status::Open), s.status.ne(Status::Closed));
    assert_hold!({"shape": "Blob"}, |s| s.shape.eq(Shape::Unknown), s.shape.ne(Shape::Point));
    assert_hold!({"shape": {"Circle": 1}}, |s| s.shape.ne(Shape::Unknown), s.shape.eq(Shape::Circle(1)));
}

#[tokio::test]
async fn a_test_of_10_000_alternating_levels_is_too_large_and_overflows_no_stack() {
    fn alternating(test: impl Fn(i32) -> Condition) -> Condition {
        (1..10_000).fold(test(0), |all, next| if next % 2 == 0 { all.and(test(next)) } else { !all.or(test(next)) })
    }
    let table = testing::table::<Sample>().await.unwrap();
    let query = Sample::query().filter(|s| alternating(|bonus| s.bonus.eq(bonus)));
    refused(query.all(&table).await, TooLarge, &["300"]);
    let delete = Sample::delete().when(|s| alternating(|bonus| s.bonus.eq(bonus)));
    refused(delete.send(&table).await, TooLarge, &["300"]);
    let empty = Sample::query().filter(|_| alternating(|_| Condition::all([])));
    refused(empty.all(&table).await, TooLarge, &["300"]);
    let chained = (0..10_000).fold(Sample::query(), |query, bonus| query.filter(|s| s.bonus.ne(bonus)));
    refused(chained.all(&table).await, TooLarge, &[]);
}
