//! Stored format version 1. Tables hold these keys, so no expected text here may ever change.

use std::fmt::Debug;

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::prelude::*;
use dynamo_entity::{ErrorKind, testing};
use serde::{Deserialize, Serialize};

use crate::support::{item, n, refused, s, scan_raw};

/// Asserts the sort key that a template gives each value, and that the item reads back.
macro_rules! frozen {
    ($template:literal, $type:ty: $($value:expr => $key:expr),+ $(,)?) => {{
        #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
        #[dynamo(pk = "P", sk = $template)]
        struct Row {
            x: $type,
        }
        $(has_key(&Row { x: $value }, $key);)+
    }};
}

#[track_caller]
fn has_key<E: DynamoEntity + Debug + PartialEq>(entity: &E, key: &str) {
    let stored = entity.to_item().unwrap();
    assert_eq!(stored["sk"], s(key));
    assert_eq!(&E::from_item(stored).unwrap(), entity);
}

fn parsed<T: std::str::FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

#[test]
fn text_without_its_separator_is_stored_as_typed() {
    frozen!("A#<x>#Z", String:
        "Ann Lee".into() => "A#Ann Lee#Z",
        String::new() => "A##Z",
        "é😀\u{ffff}".into() => "A#é😀\u{ffff}#Z",
        "$5-a:b\0\u{1}".into() => "A#$5-a:b\0\u{1}#Z",
    );
}

#[test]
fn a_separator_becomes_the_next_code_point_and_u0001() {
    frozen!("<x>#Z", String: "a#b".into() => "a$\u{1}b#Z", "##".into() => "$\u{1}$\u{1}#Z");
    frozen!("<x>-Z", String: "a-b#".into() => "a.\u{1}b#-Z");
    frozen!("<x>::Z", String: "a:b".into() => "a;\u{1}b::Z");
    frozen!("<x> Z", String: "a b".into() => "a!\u{1}b Z");
    frozen!("<x>@Z", String: "a@b".into() => "aA\u{1}b@Z");
    frozen!("<x>~Z", String: "a~b".into() => "a\u{7f}\u{1}b~Z");
}

#[test]
fn the_next_code_point_gains_u0002_before_u0000_to_u0002() {
    frozen!("<x>#Z", String:
        "$\0".into() => "$\u{2}\0#Z",
        "$\u{1}".into() => "$\u{2}\u{1}#Z",
        "$\u{2}".into() => "$\u{2}\u{2}#Z",
        "$\u{3}".into() => "$\u{3}#Z",
        "$#".into() => "$$\u{1}#Z",
        "#\u{1}".into() => "$\u{1}\u{1}#Z",
    );
}

#[test]
fn the_last_part_and_plain_text_are_never_escaped() {
    frozen!("A#<x>", String: "a#b$\u{1}".into() => "A#a#b$\u{1}");
    frozen!("<x:plain>#Z", String: "a#Z#$\u{1}".into() => "a#Z#$\u{1}#Z");
    frozen!("<<<x>>>", String: "a".into() => "<a>");
}

#[test]
fn lower_goes_character_by_character_and_before_the_escape() {
    frozen!("<x:lower>@Z", String:
        "Ann@É".into() => "annA\u{1}é@Z",
        "ΟΔΟΣ".into() => "οδοσ@Z",
        "İ".into() => "i\u{307}@Z",
    );
}

#[test]
fn integers_are_decimal_or_padded() {
    frozen!("V#<x:plain>", i64: 0 => "V#0", 42 => "V#42", i64::MIN => "V#-9223372036854775808");
    frozen!("V#<x:010>", i64:
        0 => "V#0000000000",
        42 => "V#0000000042",
        9_999_999_999 => "V#9999999999",
        -1 => "V#-9999999999",
        -120 => "V#-9999999880",
        -10_000_000_000 => "V#-0000000000",
    );
    frozen!("<x:020>", u64: u64::MAX => "18446744073709551615");
    frozen!("<x:03>-Z", i16: -5 => "-995-Z");
}

#[test]
fn a_value_too_wide_for_its_place_is_an_error() {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "N#<shard>", sk = "<day>#<count:03>")]
    struct Row {
        shard: i8,
        day: jiff::civil::Date,
        count: i32,
    }
    let row = |year, count| Row { shard: -7, day: jiff::civil::date(year, 1, 1), count }.to_item();
    assert_eq!(row(0, 999).unwrap()["pk"], s("N#-7"));
    refused(row(0, 1_000), ErrorKind::InvalidKey, &["`count`", "1000", "3 digits"]);
    refused(row(0, -1_001), ErrorKind::InvalidKey, &["`count`", "-1001"]);
    refused(row(-1, 0), ErrorKind::InvalidKey, &["`day`", "0000 to 9999"]);
}

/// Freezes one value of a time type at each precision.
macro_rules! precisions {
    ($type:ty: $value:expr => $second:literal, $zone:literal) => {
        frozen!("<x>", $type: $value => concat!($second, ".987654000", $zone));
        frozen!("<x:ms>", $type: $value => concat!($second, ".987", $zone));
        frozen!("<x:s>", $type: $value => concat!($second, $zone));
    };
}

#[test]
fn jiff_types_have_a_fixed_width() {
    use jiff::{Timestamp, civil};
    frozen!("<x>", civil::Date: civil::date(987, 6, 5) => "0987-06-05", civil::Date::MAX => "9999-12-31");
    frozen!("<x>", Timestamp:
        Timestamp::UNIX_EPOCH => "1970-01-01T00:00:00.000000000Z",
        parsed("1969-12-31T23:59:59.5Z") => "1969-12-31T23:59:59.500000000Z",
    );
    precisions!(civil::Time: parsed("03:04:05.987654") => "03:04:05", "");
    precisions!(civil::DateTime: parsed("2024-01-02T03:04:05.987654") => "2024-01-02T03:04:05", "");
    precisions!(Timestamp: parsed("2024-01-02T03:04:05.987654+05:00") => "2024-01-01T22:04:05", "Z");
}

#[test]
fn chrono_types_are_written_as_those_of_jiff() {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
    frozen!("<x>", NaiveDate: parsed("0987-06-05") => "0987-06-05");
    frozen!("<x>", DateTime<Utc>: parsed("2016-12-31T23:59:60.5Z") => "2016-12-31T23:59:60.500000000Z");
    precisions!(NaiveTime: parsed("03:04:05.987654") => "03:04:05", "");
    precisions!(NaiveDateTime: parsed("2024-01-02T03:04:05.987654") => "2024-01-02T03:04:05", "");
    precisions!(DateTime<Utc>: parsed("2024-01-02T03:04:05.987654Z") => "2024-01-02T03:04:05", "Z");
    precisions!(DateTime<FixedOffset>: parsed("2024-01-02T03:04:05.987654+05:00") => "2024-01-01T22:04:05", "Z");
}

#[test]
fn time_types_are_written_as_those_of_jiff() {
    use time::{Date, Month, OffsetDateTime, PrimitiveDateTime, Time, UtcOffset};
    let day = Date::from_calendar_date(2024, Month::January, 2).unwrap();
    let civil = day.with_hms_micro(3, 4, 5, 987_654).unwrap();
    let zone = UtcOffset::from_hms(5, 0, 0).unwrap();
    frozen!("<x>", Date: Date::from_calendar_date(987, Month::June, 5).unwrap() => "0987-06-05");
    precisions!(Time: civil.time() => "03:04:05", "");
    precisions!(PrimitiveDateTime: civil => "2024-01-02T03:04:05", "");
    precisions!(OffsetDateTime: civil.assume_offset(zone) => "2024-01-01T22:04:05", "Z");
}

#[test]
fn a_uuid_is_lower_case_and_a_ulid_upper_case() {
    frozen!("<x>-Z", uuid::Uuid:
        parsed("67E5504410B1426F9247BB680E5FE0C8") => "67e55044-10b1-426f-9247-bb680e5fe0c8-Z",
    );
    frozen!("<x>", ulid::Ulid: parsed("01hnf3v8z0k9q4w7x2m5r6t1yb") => "01HNF3V8Z0K9Q4W7X2M5R6T1YB");
}

#[test]
fn enums_and_bools_are_their_serde_names() {
    #[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    enum Stage {
        InReview,
        #[serde(rename = "DONE")]
        Finished,
    }
    frozen!("<x>#Z", Stage: Stage::InReview => "in-review#Z", Stage::Finished => "DONE#Z");
    frozen!("<x>", bool: true => "true", false => "false");
}

#[test]
fn a_newtype_is_what_it_wraps() {
    #[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
    struct Name(String);
    #[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
    struct Rank(i8);
    frozen!("<x:lower>#Z", Name: Name("A#b".into()) => "a$\u{1}b#Z");
    frozen!("<x:03>", Rank: Rank(-128) => "-872");
}

#[tokio::test]
async fn number_and_binary_keys_are_the_value_itself() {
    #[derive(DynamoEntity, Serialize, Deserialize)]
    #[dynamo(partition_key = binary("B"), sort_key = number("N"), pk = "<digest>", sk = "<score>")]
    struct Row {
        #[dynamo(key_only)]
        digest: Vec<u8>,
        #[dynamo(key_only)]
        score: f64,
    }
    let table = testing::table::<Row>().await.unwrap();
    Row { digest: vec![0, 0x23, 0xff], score: -1.5 }.create().send(&table).await.unwrap();
    assert_eq!(scan_raw(&table).await, [item([("B", AttributeValue::B(Blob::new([0, 0x23, 0xff]))), ("N", n(-1.5))])]);
}

#[tokio::test]
async fn chunks_and_unique_values_add_stamps_and_a_marker() {
    #[derive(DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "USER#<id>", sk = "HEAD", constant(kind = "user"), unique(by_id, key = "ID#<id:lower>"))]
    struct User {
        #[dynamo(key_only)]
        id: String,
        #[dynamo(ttl)]
        until: jiff::Timestamp,
        #[dynamo(chunk("BIO", value))]
        #[serde(rename = "Bio")]
        bio: String,
    }
    let table = testing::table::<User>().await.unwrap();
    let user = User { id: "Ann".into(), until: parsed("2100-01-01T00:00:00Z"), bio: "Hi".into() };
    user.create().send(&table).await.unwrap();

    let mut items = scan_raw(&table).await;
    items.sort_by_key(|item| item["sk"].as_s().unwrap().clone());
    let stamp = items[0]["_stamp"].as_s().unwrap();
    assert!(stamp.len() == 16 && stamp.bytes().all(|digit| digit.is_ascii_hexdigit()), "{stamp}");
    let [pk, kind, until] = [("pk", s("USER#Ann")), ("kind", s("user")), ("until", n(4_102_444_800_u64))];
    let owner = AttributeValue::M(item([pk.clone(), ("sk", s("HEAD"))]));
    let expected = [
        item([pk.clone(), ("sk", s("BIO")), kind.clone(), until.clone(), ("Bio", s("Hi")), ("_stamp", s(stamp))]),
        item([pk, ("sk", s("HEAD")), kind, until.clone(), ("_stamp:Bio", s(stamp))]),
        item([("pk", s("ID#ann")), ("sk", s("UNIQUE")), until, ("_owner", owner)]),
    ];
    assert_eq!(items, expected);
}

#[tokio::test]
async fn a_cursor_keeps_its_text() {
    #[derive(DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "USER#<user>", sk = "POST#<id:03>")]
    struct Post {
        user: String,
        id: u8,
    }
    const CURSOR: &str = "AZMJn81QT1NUIzAwMf8Bp0WG";
    let table = testing::table::<Post>().await.unwrap();
    Batch::write((1..=2).map(|id| Post { user: "ann".into(), id }.upsert())).send(&table).await.unwrap();
    assert_eq!(Post::query("ann").page(&table, 1).await.unwrap().next.unwrap().to_string(), CURSOR);
    let rest = Post::query("ann").after(parsed::<dynamo_entity::Cursor>(CURSOR)).all(&table).await.unwrap();
    assert_eq!(rest.iter().map(|post| post.id).collect::<Vec<_>>(), [2]);
}
