//! How top-level values are stored, and what is refused.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::prelude::*;
use dynamo_entity::{ErrorKind, Result, testing};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::{get_raw, item, n, put_raw, refused, s, scan_raw};

type Tags = HashSet<String>;

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>", sk = "V", index(by_note, pk = "NOTE#<note>"))]
struct Values {
    id: String,
    note: Option<String>,
    tags: Tags,
    sizes: BTreeSet<u8>,
    #[serde(with = "serde_dynamo::string_set")]
    helped: Vec<String>,
    bytes: Option<Vec<u8>>,
    inner: Option<Inner>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Inner {
    note: Option<String>,
    sizes: BTreeSet<u8>,
    bytes: Vec<u8>,
}

fn values() -> Values {
    Values { id: "a".into(), ..Values::default() }
}

#[tokio::test]
async fn none_and_empty_sets_are_left_out_and_read_back() -> Result<()> {
    let table = testing::table::<Values>().await?;
    values().create().send(&table).await?;
    assert_eq!(scan_raw(&table).await, [item([("pk", s("a")), ("sk", s("V")), ("id", s("a"))])]);
    assert_eq!(Values::get("a").send(&table).await?, Some(values()));
    Ok(())
}

#[tokio::test]
async fn sets_and_bytes_have_their_own_types_at_the_top_level_alone() -> Result<()> {
    let table = testing::table::<Values>().await?;
    let inner = Some(Inner { note: None, sizes: [1].into(), bytes: vec![2] });
    let full = Values {
        tags: ["x".into()].into(),
        sizes: [7].into(),
        helped: vec!["y".into()],
        bytes: Some(vec![0, 255]),
        inner,
        ..values()
    };
    full.create().send(&table).await?;
    let stored = get_raw(&table, "a", "V").await.unwrap();
    assert_eq!(stored["tags"], AttributeValue::Ss(vec!["x".into()]));
    assert_eq!(stored["sizes"], AttributeValue::Ns(vec!["7".into()]));
    assert_eq!(stored["helped"], AttributeValue::Ss(vec!["y".into()]));
    assert_eq!(stored["bytes"], AttributeValue::B(Blob::new([0, 255])));
    let list = |number| AttributeValue::L(vec![n(number)]);
    assert_eq!(
        stored["inner"],
        AttributeValue::M(item([("note", AttributeValue::Null(true)), ("sizes", list(1)), ("bytes", list(2))]))
    );
    assert_eq!(Values::get("a").send(&table).await?, Some(full));
    Ok(())
}

#[tokio::test]
async fn an_item_that_serde_dynamo_wrote_reads_the_same() -> Result<()> {
    let table = testing::table::<Values>().await?;
    let written = Values { tags: ["x".into()].into(), helped: vec!["y".into()], bytes: Some(vec![1, 2]), ..values() };
    let mut by_hand: dynamo_entity::Item = serde_dynamo::to_item(&written).unwrap();
    by_hand.extend(item([("pk", s("a")), ("sk", s("V")), ("extra", n(1))]));
    put_raw(&table, by_hand).await;
    assert_eq!(Values::get("a").send(&table).await?, Some(written));
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "T", sk = "T")]
struct Times {
    jiff: Timestamp,
    civil: Option<jiff::civil::DateTime>,
    chrono: chrono::DateTime<chrono::FixedOffset>,
    naive: chrono::NaiveTime,
    offset: time::OffsetDateTime,
    primitive: time::PrimitiveDateTime,
    day: time::Date,
}

fn times() -> Times {
    let offset = time::OffsetDateTime::from_unix_timestamp(1_706_693_400)
        .unwrap()
        .to_offset(time::UtcOffset::from_hms(-10, 0, 0).unwrap());
    Times {
        jiff: "2024-01-31T09:30:00.5Z".parse().unwrap(),
        civil: "2024-01-31T09:30:00".parse().ok(),
        chrono: "2024-01-31T11:30:00.25+02:00".parse().unwrap(),
        naive: "09:30:00".parse().unwrap(),
        offset,
        primitive: time::PrimitiveDateTime::new(offset.date(), offset.time()),
        day: offset.date(),
    }
}

#[tokio::test]
async fn times_are_stored_at_fixed_width_and_instants_keep_their_offset() -> Result<()> {
    let table = testing::table::<Times>().await?;
    times().create().send(&table).await?;
    let expected = [
        ("pk", "T"),
        ("sk", "T"),
        ("jiff", "2024-01-31T09:30:00.500000000Z"),
        ("civil", "2024-01-31T09:30:00.000000000"),
        ("chrono", "2024-01-31T11:30:00.250000000+02:00"),
        ("naive", "09:30:00.000000000"),
        ("offset", "2024-01-30T23:30:00.000000000-10:00"),
        ("primitive", "2024-01-30T23:30:00.000000000"),
        ("day", "2024-01-30"),
    ];
    assert_eq!(scan_raw(&table).await, [item(expected.map(|(name, text)| (name, s(text))))]);
    assert_eq!(Times::get().send(&table).await?, Some(times()));

    let mut by_hand: dynamo_entity::Item = serde_dynamo::to_item(times()).unwrap();
    by_hand.extend(item([("pk", s("T")), ("sk", s("T"))]));
    assert_eq!(Times::from_item(by_hand)?, times());
    refused(
        Times { jiff: Timestamp::MIN, ..times() }.to_item(),
        ErrorKind::InvalidValue,
        &["`jiff`", "years 0000 to 9999"],
    );
    Ok(())
}

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "N", sk = "N")]
#[serde(default)]
struct Numbers {
    unsigned: u64,
    wide: i128,
    float: f64,
    narrow: f32,
    deep: Vec<BTreeMap<String, f64>>,
    any: serde_json::Value,
}

#[tokio::test]
async fn the_widest_numbers_come_back_exactly() -> Result<()> {
    let table = testing::table::<Numbers>().await?;
    let widest = 10_i128.pow(38) - 1;
    for (wide, float) in [
        (widest, -0.0),
        (-widest, 0.1 + 0.2),
        (0, 9.9e125),
        (1, 1e-130),
        (2, 9_007_199_254_740_992.0),
        (3, 2_f64.powi(50) + 0.25),
    ] {
        let numbers = Numbers { unsigned: u64::MAX, wide, float, narrow: f32::MAX, ..Numbers::default() };
        numbers.upsert().send(&table).await?;
        assert_eq!(get_raw(&table, "N", "N").await.unwrap()["unsigned"], n(u64::MAX));
        assert_eq!(Numbers::from_item(numbers.to_item()?)?, numbers);
        assert_eq!(Numbers::get().send(&table).await?, Some(numbers));
    }
    Ok(())
}

#[tokio::test]
async fn a_text_key_holds_an_integer_that_is_too_long_for_an_attribute() -> Result<()> {
    #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "<unsigned>", sk = "<signed:039>")]
    #[dynamo(index(odd, pk = "ODD", when = |unsigned, count| *unsigned % 2 == 1 && *count > 0))]
    struct Wide {
        #[dynamo(key_only)]
        unsigned: u128,
        #[dynamo(key_only)]
        signed: i128,
        count: u8,
    }
    let table = testing::table::<Wide>().await?;
    let wide = |count| Wide { unsigned: u128::MAX, signed: i128::MIN, count };
    wide(0).create().send(&table).await?;
    assert_eq!(Wide::get(u128::MAX, i128::MIN).send(&table).await?, Some(wide(0)));
    Wide::update(u128::MAX, i128::MIN).set(|wide| wide.count, 1).send(&table).await?;
    assert_eq!(Wide::odd().all(&table).await?, [wide(1)]);
    Ok(())
}

#[test]
fn a_value_is_not_read_into_a_type_that_would_drop_part_of_it() {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "N")]
    struct Narrow {
        pair: Option<(u8, u8)>,
        state: Option<State>,
    }
    #[derive(Debug, Serialize, Deserialize)]
    enum State {
        Closed,
    }
    let read = |name, value| Narrow::from_item(item([("pk", s("N")), (name, value)]));
    refused(read("pair", AttributeValue::L(vec![n(1), n(2), n(3)])), ErrorKind::Decode, &["`pair`", "2 elements"]);
    refused(read("state", AttributeValue::M(item([("Closed", s("why"))]))), ErrorKind::Decode, &["`state.Closed`"]);
}

#[test]
fn a_stored_number_is_read_exactly_or_not_at_all() {
    let read = |name, number| Numbers::from_item(item([("pk", s("N")), ("sk", s("N")), (name, n(number))]));
    assert_eq!(read("unsigned", "1E+3").unwrap().unsigned, 1_000);
    assert_eq!(read("unsigned", "5.0").unwrap().unsigned, 5);
    assert_eq!(read("float", "0.10000000000000001").unwrap().float.to_bits(), 0.1_f64.to_bits());
    let long = "1.2345678901234567890123456789012345678";
    let huge = "9".repeat(100_000);
    let inexact =
        [("unsigned", "1.5"), ("unsigned", "-1"), ("unsigned", "1E+999999999"), ("wide", &huge), ("float", long)];
    for (name, number) in
        inexact.into_iter().chain([("float", "9007199254740993"), ("narrow", "1E+100"), ("any", long)])
    {
        refused(read(name, number), ErrorKind::Decode, &[name, "cannot hold exactly"]);
    }
}

#[tokio::test]
async fn a_value_that_dynamodb_cannot_hold_is_refused_with_its_path_and_nothing_is_written() -> Result<()> {
    let table = testing::table::<Numbers>().await?;
    let numbers = Numbers::default;
    let nested = (0..40).fold(serde_json::Value::Null, |inner, _| serde_json::json!([inner]));
    let cases = [
        (Numbers { float: f64::NAN, ..numbers() }, ["`float`", "NaN"]),
        (Numbers { float: f64::MAX, ..numbers() }, ["`float`", "1E126"]),
        (Numbers { float: f64::MIN_POSITIVE, ..numbers() }, ["`float`", "1E-130"]),
        (Numbers { wide: i128::MAX, ..numbers() }, ["`wide`", "38 digits"]),
        (Numbers { deep: vec![[].into(), [("x".into(), f64::INFINITY)].into()], ..numbers() }, ["`deep[1].x`", "inf"]),
        (Numbers { deep: vec![[(String::new(), 1.0)].into()], ..numbers() }, ["`deep[0]`", "empty name"]),
        (Numbers { any: nested, ..numbers() }, ["`any[0]", "32 levels"]),
    ];
    for (numbers, words) in cases {
        refused(numbers.to_item(), ErrorKind::InvalidValue, &words);
        refused(numbers.create().send(&table).await, ErrorKind::InvalidValue, &words);
    }
    assert_eq!(scan_raw(&table).await, []);
    Ok(())
}

/// Returns an entity whose item has exactly `size` bytes.
fn sized(size: usize) -> Values {
    let overhead = ["pk", "a", "sk", "V", "id", "a", "bytes"].concat().len();
    Values { bytes: Some(vec![7; size - overhead]), ..values() }
}

#[tokio::test]
async fn an_item_one_byte_over_the_size_limit_is_refused() -> Result<()> {
    let table = testing::table::<Values>().await?;
    let (metered, meter) = table.metered();
    refused(sized(409_601).upsert().send(&metered).await, ErrorKind::TooLarge, &["Values", "409601 bytes", "`bytes`"]);
    assert_eq!(meter.requests(), 0);
    Ok(())
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto's limit on an item's size is lower than DynamoDB's")]
async fn an_item_at_the_size_limit_is_stored() -> Result<()> {
    let table = testing::table::<Values>().await?;
    sized(409_600).upsert().send(&table).await
}

#[tokio::test]
async fn an_item_that_does_not_decode_names_its_entity_key_path_and_both_types() -> Result<()> {
    let table = testing::table::<Values>().await?;
    let inner = |bytes: Option<AttributeValue>| {
        AttributeValue::M(item(
            [("sizes", AttributeValue::L(Vec::new()))].into_iter().chain(bytes.map(|bytes| ("bytes", bytes))),
        ))
    };
    let cases = [
        (("note", n(1)), ["`note`", "expected a string", "found a number (N)"]),
        (
            ("inner", inner(Some(AttributeValue::L(vec![n(1), s("x")])))),
            ["`inner.bytes[1]`", "expected u8", "found a string (S)"],
        ),
        (("inner", inner(None)), ["`inner.bytes`", "missing", "attribute"]),
        (("id", s("b")), ["contradict", "`pk`", "\"<id>\""]),
    ];
    for (attribute, words) in cases {
        let stored = item([("pk", s("a")), ("sk", s("V")), attribute]);
        put_raw(&table, stored.clone()).await;
        let words = [&words[..], &["Values", r#"("a", "V")"#]].concat();
        refused(Values::get("a").send(&table).await, ErrorKind::Decode, &words);
        refused(Values::query("a").all(&table).await, ErrorKind::Decode, &words);
        refused(Values::scan().all(&table).await, ErrorKind::Decode, &words);
        refused(Values::from_item(stored), ErrorKind::Decode, &words);
    }
    Ok(())
}
