//! Any bytes as the response to a `GetItem`, against serde_dynamo.

use std::sync::LazyLock;

use dynamo_entity::prelude::*;
use dynamo_entity::{Item, Result};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::canned::Canned;
use crate::sample::{self, Node};

/// No field has a top-level form of its own, so serde_dynamo alone is the oracle.
#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A")]
struct Sample {
    node: Option<Node>,
    any: Option<Value>,
    count: Option<u64>,
    ratio: Option<f64>,
}

static CANNED: LazyLock<Canned> = LazyLock::new(Canned::default);
static TABLE: LazyLock<Table<Sample>> = LazyLock::new(|| CANNED.table());

pub fn check(body: &[u8]) {
    CANNED.answer(body);
    let read = crate::RUNTIME.block_on(Sample::get().send(&*TABLE));
    let Some(item) = item_in(body) else { return };
    let expected = serde_dynamo::from_item(item.clone());
    agree(read.map(|sample| sample.expect("the response has an item")), &expected);
    agree(Sample::from_item(item), &expected);
}

/// The item, if the body has the sample's and nothing else, and repeats no member.
fn item_in(body: &[u8]) -> Option<Item> {
    let json: Value = serde_json::from_slice(body).ok()?;
    let item = serde_dynamo::Item::deserialize(json.get("Item")?).ok()?;
    let colons = |text: &[u8]| text.split(|byte| *byte == b':').count();
    let is_whole = json == json!({ "Item": item }) && colons(body) == colons(json.to_string().as_bytes());
    (is_whole && json["Item"]["pk"] == json!({ "S": "A" }) && is_storable(&json, 0)).then(|| item.into())
}

/// The service sends no `NULL` that is false, no number that is not one, and no value deeper than 32 levels.
fn is_storable(json: &Value, depth: usize) -> bool {
    let is_number = |json: &Value| json.as_str().is_none_or(|text| text.parse().is_ok_and(f64::is_finite));
    match json {
        _ if depth > 2 * 32 => false,
        Value::Array(elements) => elements.iter().all(|element| is_storable(element, depth + 1)),
        Value::Object(members) => members.iter().all(|member| match (member.0.as_str(), member.1) {
            ("NULL", Value::Bool(is_null)) => *is_null,
            ("N", number @ Value::String(_)) => is_number(number),
            ("NS", Value::Array(numbers)) => numbers.iter().all(is_number),
            (_, value) => is_storable(value, depth + 1),
        }),
        _ => true,
    }
}

/// Where serde_dynamo would lose data: the digits of a number, the end of a list, the content of a unit variant.
const REFUSALS: [&str; 3] = ["cannot hold exactly", " elements, found ", "Unit`: expected unit"];

fn agree(ours: Result<Sample>, theirs: &serde_dynamo::Result<Sample>) {
    match (ours, theirs) {
        (Ok(ours), Ok(theirs)) => assert_eq!(ours, *theirs),
        (Err(ours), Ok(_)) => assert!(REFUSALS.iter().any(|why| ours.to_string().contains(why)), "refused: {ours}"),
        (Ok(_), Err(theirs)) => assert!(is_needless(&theirs.to_string()), "accepted: {theirs}"),
        (Err(_), Err(_)) => {}
    }
}

/// Whether serde_dynamo refused binary for a sequence, a list for bytes, or an integer spelled as `1E+3` or `1.0`.
fn is_needless(refusal: &str) -> bool {
    let integer = refusal.strip_prefix("Failed to parse '").and_then(|rest| rest.split_once("' as an integer"));
    matches!(refusal, "Expected seq" | "Expected binary data")
        || integer.is_some_and(|(text, _)| text.parse().is_ok_and(|number: f64| number.fract() == 0.0))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let sample = Sample {
            node: Some(sample::node(rng, 2)),
            any: (seed % 8 == 0).then(|| json!([1, -2.5, { "a": null }, true])),
            count: (seed % 8 == 1).then(|| rng.u64(..)),
            ratio: (seed % 8 == 2).then(|| rng.f64()),
        };
        let response = json!({ "Item": serde_dynamo::Item::from(sample.to_item().unwrap()) });
        let mut respelled = String::new();
        sample::respell(rng, &response, &mut respelled);
        if seed % 16 == 0 { respelled } else { response.to_string() }.into_bytes()
    };
    (0..64).map(seed).collect()
}
