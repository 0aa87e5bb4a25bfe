//! Keys to values and back, and values to keys and back.
//!
//! Fields are read from the keys alone. So where both trips end as they began, no two values share a key,
//! and no two keys share a value.

use aws_sdk_dynamodb::types::AttributeValue::{B, N, S};
use dynamo_entity::prelude::*;
use dynamo_entity::{ErrorKind, Item};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde::{Deserialize, Serialize};
use ulid::Ulid;
use uuid::Uuid;

macro_rules! shop {
    ($($entity:ident($($key:tt)*) { $($(#[$role:meta])? $field:ident: $ty:ty),* })*) => {
        #[derive(Debug, PartialEq, DynamoTable)]
        enum Shop { $($entity($entity)),* }

        impl Shop {
            fn to_item(&self) -> dynamo_entity::Result<Item> {
                match self { $(Self::$entity(entity) => entity.to_item()),* }
            }
        }

        $(
            #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
            #[dynamo(table = Shop, $($key)*)]
            struct $entity { $($(#[$role])? $field: $ty),* }
        )*
    };
}

shop! {
    Texts(pk = "T#<a>#<b>", sk = "<c>-<d>~~<e> <<<f>") { a: String, b: String, c: String, d: String, e: String, f: String }
    Lowered(pk = "L#<a:lower>@<b:lower>", sk = "L") { a: String, b: String }
    Integers(pk = "I#<a>#<b>", sk = "<c:04><d:020>-<e:plain>-<f:039>") {
        a: i64, #[dynamo(key_only)] b: u128, c: i16, d: u64, e: i8, #[dynamo(key_only)] f: i128
    }
    Times(pk = "J#<a>T<b>", sk = "<c>#<d>") { a: Date, b: Time, c: DateTime, d: Timestamp }
    Cut(pk = "K#<a:ms>", sk = "<b:s>") { a: Timestamp, b: Timestamp }
    Clocks(pk = "C#<a>", sk = "<b>") { a: chrono::DateTime<chrono::Utc>, b: time::OffsetDateTime }
    Names(pk = "N#<a><b>", sk = "<c>#<d>#<e>") { a: Uuid, b: Ulid, c: Status, d: bool, e: Id }
    Order(pk = "O", sk = "ORDER#<id>") { id: String }
    Line(pk = "O", sk = "ORDER#<id>#LINE#<number:03>", shadows(Order)) { id: String, number: u8 }
}

#[derive(Clone, Copy, Debug, PartialEq, KeyPart, Serialize, Deserialize)]
enum Status {
    Open,
    OpenAgain,
    #[serde(rename = "in-review")]
    InReview,
}

#[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
struct Id(String);

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = binary("pk"), sort_key = number("sk"), pk = "<sensor>", sk = "<level>")]
struct Reading {
    #[dynamo(key_only)]
    sensor: Vec<u8>,
    #[dynamo(key_only)]
    level: f64,
}

pub fn check(input: &[u8]) {
    from_keys(input);
    if let Ok(value) = value(&mut Unstructured::new(input)) {
        match value.to_item() {
            Ok(item) => {
                assert_eq!(Shop::from_item(item.clone()).unwrap(), value);
                match Shop::from_item(keys_of(item)) {
                    Ok(read) => assert_eq!(read, value),
                    // Such a key does not hold its fields whole.
                    Err(error) => assert!(matches!(value, Shop::Lowered(_) | Shop::Cut(_)), "{error}"),
                }
            }
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidKey, "{error}"),
        }
    }
    if let Ok((level, sensor)) = Unstructured::new(input).arbitrary() {
        let reading = Reading { sensor, level };
        if let Ok(item) = reading.to_item() {
            assert_eq!(Reading::from_item(item).unwrap(), reading);
        }
    }
}

fn keys_of(mut item: Item) -> Item {
    item.retain(|name, _| matches!(name.as_str(), "pk" | "sk"));
    item
}

/// Takes the input for two keys, with a byte between them that UTF-8 never has.
fn from_keys(input: &[u8]) {
    let mut keys = input.split(|byte| *byte == 0xff).map(|key| String::from_utf8_lossy(key).into_owned());
    let (Some(pk), Some(sk)) = (keys.next(), keys.next()) else { return };
    let item = |pk, sk| Item::from([("pk".to_owned(), pk), ("sk".to_owned(), sk)]);
    drop(Reading::from_item(item(B(pk.as_bytes().into()), N(sk.clone()))));
    let is_storable = (1..=2_048).contains(&pk.len()) && (1..=1_024).contains(&sk.len());
    let item = item(S(pk), S(sk));
    if let Ok(value) = Shop::from_item(item.clone())
        && is_storable
    {
        assert_eq!(keys_of(value.to_item().unwrap()), item, "{value:?}");
    }
}

/// An entity whose fields are already lowered and cut as its key will have them.
fn value(input: &mut Unstructured<'_>) -> Result<Shop> {
    let lower = |text: &str| text.chars().flat_map(char::to_lowercase).collect();
    let instant = |input: &mut Unstructured<'_>, step: i128| {
        let nanoseconds = input.int_in_range(-70_000_000_000_000_000_000..=253_402_200_000_000_000_000_i128)?;
        Ok(Timestamp::from_nanosecond(nanoseconds.div_euclid(step) * step).unwrap())
    };
    let civil = |instant: Timestamp| jiff::tz::Offset::UTC.to_datetime(instant);
    Ok(match input.int_in_range(0..=8)? {
        0 => input.arbitrary().map(|(a, b, c, d, e, f)| Texts { a, b, c, d, e, f })?.into(),
        1 => input.arbitrary().map(|(a, b)| Lowered { a: lower(a), b: lower(b) })?.into(),
        2 => input.arbitrary().map(|(a, b, c, d, e, f)| Integers { a, b, c, d, e, f })?.into(),
        3 => {
            let (c, d) = (civil(instant(input, 1)?), instant(input, 1)?);
            Times { a: c.date(), b: civil(d).time(), c, d }.into()
        }
        4 => {
            let b = time::OffsetDateTime::from_unix_timestamp_nanos(instant(input, 1)?.as_nanosecond()).unwrap();
            Clocks { a: chrono::DateTime::from_timestamp_nanos(input.arbitrary()?), b }.into()
        }
        5 => {
            let (uuid, ulid, d, e): (u128, u128, _, _) = input.arbitrary()?;
            let c = *input.choose(&[Status::Open, Status::OpenAgain, Status::InReview])?;
            Names { a: Uuid::from_u128(uuid), b: ulid.into(), c, d, e: Id(e) }.into()
        }
        6 => Cut { a: instant(input, 1_000_000)?, b: instant(input, 1_000_000_000)? }.into(),
        7 => Order { id: input.arbitrary()? }.into(),
        _ => input.arbitrary().map(|(id, number)| Line { id, number })?.into(),
    })
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = |kind: u8| {
        let input = [&[kind][..], &b"a#b-c~$\x01 \x05".repeat(8)].concat();
        let item = value(&mut Unstructured::new(&input)).unwrap().to_item();
        let keys = item.map(|item| ["pk", "sk"].map(|key| item[key].as_s().unwrap().as_bytes()).join(&0xff));
        keys.into_iter().chain([input])
    };
    let integers = Integers { a: -1, b: 2, c: -3, d: 4, e: -5, f: 6 }.to_item().unwrap();
    let integers = ["pk", "sk"].map(|key| integers[key].as_s().unwrap().as_bytes()).join(&0xff);
    (0..9).flat_map(seeds).chain([integers, b"a\xff-1.5E+3".into()]).collect()
}
