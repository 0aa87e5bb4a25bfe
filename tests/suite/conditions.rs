//! Filters and conditions mean what they say, whatever the names and values in them.

use std::collections::{BTreeMap, BTreeSet};

use dynamo_entity::prelude::*;
use dynamo_entity::{AttributeType, Condition, ErrorKind, Result, testing};
use fastrand::Rng;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::refused;

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ROWS", sk = "<id:03>")]
struct Row {
    id: u32,
    name: String,
    status: Option<i32>,
    #[serde(rename = "a.b")]
    dotted: i32,
    #[serde(rename = "a-b")]
    dashed: i32,
    tags: BTreeSet<String>,
    labels: BTreeMap<String, String>,
    lines: Vec<Line>,
    at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, DynamoDocument, Serialize, Deserialize)]
struct Line {
    quantity: Option<i32>,
    at: Timestamp,
    #[serde(with = "as_text")]
    price: u32,
}

mod as_text {
    #[allow(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    pub fn serialize<S: serde::Serializer>(number: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

const TEXTS: [&str; 6] = ["", "a", "ab", ":v0 OR 1", "x.y[0]", "#n0"];

fn instant(step: i32) -> Timestamp {
    Timestamp::from_millisecond(1_700_000_000_000 + 500 * i64::from(step)).unwrap()
}

fn row(rng: &mut Rng, id: u32) -> Row {
    let text = |rng: &mut Rng| rng.choice(TEXTS).unwrap().to_owned();
    let number = |rng: &mut Rng| rng.i32(-2..3);
    let maybe = |rng: &mut Rng| rng.bool().then(|| number(rng));
    Row {
        id,
        name: text(rng),
        status: maybe(rng),
        dotted: number(rng),
        dashed: number(rng),
        tags: (0..rng.usize(..3)).map(|_| text(rng) + "t").collect(),
        labels: (0..rng.usize(..3)).map(|_| (text(rng) + "k", text(rng))).collect(),
        lines: (0..rng.usize(..3)).map(|_| Line { quantity: maybe(rng), ..Line::default() }).collect(),
        at: maybe(rng).map(instant),
    }
}

type Paths<'a, C> = <Row as DynamoDocument>::Paths<'a, C>;
type Model = Box<dyn Fn(&Row) -> bool>;

/// Whether random conditions may test the size of a set, whose attribute is missing while the set is empty.
#[derive(Clone, Copy, PartialEq)]
enum SetSizes {
    Included,
    Excluded,
}

/// Draws a condition, with a Rust predicate that means the same. It is a macro because the paths of a filter and
/// those of a write's condition have different types.
macro_rules! leaf {
    ($rng:ident, $r:ident, $set_sizes:ident) => {{
        let number = $rng.i32(-2..3);
        let other = $rng.i32(-2..3);
        let size = $rng.usize(..3);
        let text = $rng.choice(TEXTS).unwrap();
        let maybe = $rng.bool().then_some(number);
        let key = format!("{text}k");
        let tag = format!("{text}t");
        let some: Vec<_> = (0..$rng.choice([0, 1, 3, 101]).unwrap())
            .map(|at| if at == 0 { maybe } else { Some(other * at) })
            .collect();
        let quantity = move |row: &Row| row.lines.get(size).and_then(|line| line.quantity);
        let pair: (Condition, Model) = match $rng.u8(..17) {
            0 => ($r.name.eq(text), Box::new(move |row| row.name == text)),
            1 => ($r.name.starts_with(text), Box::new(move |row| row.name.starts_with(text))),
            2 => ($r.name.contains(text), Box::new(move |row| row.name.contains(text))),
            3 => ($r.name.le(text), Box::new(move |row| *row.name <= *text)),
            4 => ($r.status.eq(maybe), Box::new(move |row| row.status == maybe)),
            5 => ($r.status.ne(maybe), Box::new(move |row| row.status != maybe)),
            6 => ($r.status.lt(number), Box::new(move |row| row.status.is_some_and(|status| status < number))),
            7 => ($r.status.is_in(some.clone()), Box::new(move |row| some.contains(&row.status))),
            8 => ($r.dotted.between(number, other), Box::new(move |row| (number..=other).contains(&row.dotted))),
            9 => ($r.dotted.ge($r.dashed), Box::new(|row| row.dotted >= row.dashed)),
            10 => ($r.tags.contains(&tag), Box::new(move |row| row.tags.contains(&tag))),
            11 if $set_sizes == SetSizes::Included => {
                ($r.tags.size().le(size), Box::new(move |row| row.tags.len() <= size))
            }
            12 => ($r.labels.key(&key).exists(), Box::new(move |row| row.labels.contains_key(&key))),
            13 => ($r.lines.at(size).quantity.eq(maybe), Box::new(move |row| quantity(row) == maybe)),
            14 => ($r.lines.size().ne(size), Box::new(move |row| row.lines.len() != size)),
            15 => ($r.at.gt(instant(number)), Box::new(move |row| row.at > Some(instant(number)))),
            _ => ($r.status.has_type(AttributeType::Number), Box::new(|row| row.status.is_some())),
        };
        pair
    }};
}

fn tree(rng: &mut Rng, depth: u8, leaf: &mut dyn FnMut(&mut Rng) -> (Condition, Model)) -> (Condition, Model) {
    let operator = rng.u8(..4);
    if depth == 0 || operator == 0 {
        return leaf(rng);
    }
    let (left, a) = tree(rng, depth - 1, leaf);
    let (right, b) = tree(rng, depth - 1, leaf);
    match operator {
        1 => (left.and(right), Box::new(move |row| a(row) && b(row))),
        2 => (left.or(right), Box::new(move |row| a(row) || b(row))),
        _ => (left.not(), Box::new(move |row| !a(row))),
    }
}

#[tokio::test]
async fn a_random_filter_selects_what_the_same_test_in_rust_does() -> Result<()> {
    check_random_filters(SetSizes::Excluded).await
}

#[tokio::test]
async fn a_random_condition_has_one_answer_on_the_server_and_on_the_client() -> Result<()> {
    check_random_conditions(SetSizes::Excluded).await
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto fails on the size of a missing attribute")]
async fn random_filters_and_conditions_take_an_empty_set_to_have_size_zero() -> Result<()> {
    check_random_filters(SetSizes::Included).await?;
    check_random_conditions(SetSizes::Included).await
}

async fn check_random_filters(set_sizes: SetSizes) -> Result<()> {
    let table = testing::table::<Row>().await?;
    let rng = &mut Rng::with_seed(1);
    let rows: Vec<_> = (0..20).map(|id| row(rng, id)).collect();
    Batch::write(rows.iter().map(Row::upsert)).send(&table).await?;
    for _ in 0..300 {
        let mut model = None;
        let query = Row::query().filter(|r| {
            let (condition, same) = tree(rng, 3, &mut |rng| leaf!(rng, r, set_sizes));
            model = Some(same);
            condition
        });
        let expected: Vec<_> = rows.iter().filter(|row| model.as_ref().unwrap()(row)).cloned().collect();
        let explained = query.explain();
        assert_eq!(query.all(&table).await?, expected, "{explained}");
    }
    Ok(())
}

/// Compares the client's evaluator with the server's. `or_create` evaluates a condition on its starting entity on the
/// client, so the first update of each row uses the one and the second uses the other.
async fn check_random_conditions(set_sizes: SetSizes) -> Result<()> {
    let table = testing::table::<Row>().await?;
    let rng = &mut Rng::with_seed(2);
    for id in 0..120 {
        let start = row(rng, id);
        let mut holds = false;
        let update = Row::update(id).or_create(&start).when(|r: &Paths<'_, _>| {
            let (condition, same) = tree(rng, 3, &mut |rng| leaf!(rng, r, set_sizes));
            holds = same(&start);
            condition
        });
        let expected = if holds { Ok(()) } else { Err(ErrorKind::ConditionFailed) };
        assert_eq!(update.clone().send(&table).await.map_err(|error| error.kind()), expected, "{update:?}");
        start.upsert().send(&table).await?;
        assert_eq!(update.clone().send(&table).await.map_err(|error| error.kind()), expected, "{update:?}");
    }
    Ok(())
}

#[test]
fn parentheses_come_only_where_they_bind() {
    let filter = |query: &dyn Fn() -> String| query().split_once("filter: ").map(|(_, filter)| filter.to_owned());
    let or_and = || Row::query().filter(|r| r.dotted.eq(1).or(r.dashed.eq(2)).and(r.name.ne("x"))).explain();
    assert_eq!(filter(&or_and).unwrap(), r#"(`a.b` = 1 OR `a-b` = 2) AND name <> "x""#);
    let negations = || Row::query().filter(|r| !!r.dotted.eq(1) | !(r.dashed.eq(2) | r.dashed.eq(3))).explain();
    assert_eq!(filter(&negations).unwrap(), "`a.b` = 1 OR NOT (`a-b` = 2 OR `a-b` = 3)");
    assert_eq!(filter(&|| Row::query().filter(|_| Condition::all([])).explain()), None);
}

#[tokio::test]
async fn a_filter_that_nothing_can_pass_sends_nothing() -> Result<()> {
    let table = testing::table::<Row>().await?;
    let (table, meter) = table.metered();
    assert_eq!(Row::query().filter(|r| r.dotted.is_in([0; 0])).all(&table).await?, []);
    assert_eq!(Row::scan().filter(|r| r.dotted.between(2, 1)).count(&table).await?, 0);
    assert_eq!(meter.requests(), 0);
    Ok(())
}

#[tokio::test]
async fn a_test_that_has_no_meaning_or_would_pass_a_limit_is_refused_before_sending() -> Result<()> {
    let table = testing::table::<Row>().await?;
    let (table, meter) = table.metered();
    refused(
        Row::query().filter(|r| r.status.gt(None)).all(&table).await,
        ErrorKind::InvalidRequest,
        &["`status`", "`None`"],
    );
    refused(
        Row::query().filter(|r| r.labels.key("").exists()).all(&table).await,
        ErrorKind::InvalidValue,
        &["not empty"],
    );
    refused(Row::query().filter(|r| r.dotted.is_in(0..5_000)).all(&table).await, ErrorKind::TooLarge, &["4096"]);
    let alternating = Row::query().filter(|r| {
        (0..10_000)
            .fold(r.dotted.eq(0), |all, n| if n % 2 == 0 { all.and(r.dotted.gt(1)) } else { all.or(r.dotted.lt(2)) })
    });
    refused(alternating.all(&table).await, ErrorKind::TooLarge, &["300"]);
    assert_eq!(meter.requests(), 0);
    Ok(())
}

#[tokio::test]
async fn a_query_filters_by_a_flattened_default_and_by_a_civil_time_with_an_offset() {
    use jiff::civil::DateTime;

    use crate::support::{item, put_raw, s};

    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "EVENTS", sk = "<id>")]
    struct Event {
        id: String,
        at: DateTime,
        #[serde(flatten)]
        meta: Meta,
    }

    #[derive(Debug, DynamoDocument, Serialize, Deserialize)]
    struct Meta {
        #[serde(default)]
        archived: bool,
    }

    let table = dynamo_entity::testing::table::<Event>().await.unwrap();
    for rest in ["000000", "+01:00", "-08:00", "0-0800", "0[UTC]"] {
        let at = s(format!("2025-03-04T05:06:07.120{rest}"));
        put_raw(&table, item([("pk", s("EVENTS")), ("sk", s(rest)), ("at", at)])).await;
    }
    let at: DateTime = "2025-03-04T05:06:07.12".parse().unwrap();
    let query = Event::query;
    let holding = [
        query().filter(|e| e.meta.archived.eq(false)),
        query().filter(|e| e.at.eq(at)),
        query().filter(|e| e.at.ge(at) & e.at.le(at)),
        query().filter(|e| !(e.at.lt(at) | e.at.gt(at))),
    ];
    for query in holding {
        assert_eq!(query.clone().all(&table).await.unwrap().len(), 5, "{query:?}");
    }
}
