//! Structs that are read through `serde(try_from)`, and other values whose stored text is not what a read returns.

use std::collections::BTreeMap;

use dynamo_entity::ErrorKind::{ConditionFailed, Decode, InvalidValue};
use dynamo_entity::prelude::*;
use dynamo_entity::testing::{self, TestTable};
use dynamo_entity::{Item, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use uuid::Uuid;

use crate::support::{get_raw, put_raw, refused};

#[derive(Deserialize)]
struct Ends {
    low: u32,
    high: u32,
}

/// Declares a struct that puts its two ends in order as it is read, and refuses ends that are equal.
macro_rules! ordered {
    ($(#[$attribute:meta])* $name:ident) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $(#[$attribute])*
        #[serde(try_from = "Ends")]
        struct $name {
            low: u32,
            high: u32,
        }

        impl TryFrom<Ends> for $name {
            type Error = &'static str;

            fn try_from(Ends { low, high }: Ends) -> Result<Self, Self::Error> {
                (low != high).then_some(Self { low: low.min(high), high: low.max(high) }).ok_or("the ends are equal")
            }
        }
    };
}
ordered!(
    #[derive(DynamoDocument)]
    Span
);
ordered!(
    #[derive(DynamoEntity)]
    #[dynamo(pk = "ONLY", sk = "ONLY")]
    Limits
);

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ONLY", sk = "ONLY", index(by_owner, pk = "OWNER#<owner>", sk = "ONLY"))]
struct Booking {
    span: Option<Span>,
    #[serde(default)]
    guests: BTreeMap<Uuid, u32>,
    state: Option<State>,
    #[serde(default)]
    notes: Vec<Json>,
    #[dynamo(key_only)]
    owner: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum State {
    Open,
}

async fn stocked<T: DynamoTable>(mut attributes: Json) -> Result<TestTable<T>> {
    (attributes["pk"], attributes["sk"]) = ("ONLY".into(), "ONLY".into());
    let table = testing::table().await?;
    put_raw(&table, serde_dynamo::to_item::<_, Item>(attributes).unwrap()).await;
    Ok(table)
}

#[tokio::test]
async fn a_path_into_a_converted_document_goes_by_what_is_read() -> Result<()> {
    let table = stocked::<Booking>(json!({"span": {"low": 9, "high": 1}})).await?;
    assert_eq!(Booking::query().filter(|b| b.span.low.eq(1) & b.span.low.lt(b.span.high)).count(&table).await?, 1);
    refused(Booking::delete().when(|b| b.span.low.eq(9)).send(&table).await, ConditionFailed, &[]);
    refused(Booking::update().set(|b| b.span.low, 9).send(&table).await, InvalidValue, &["equal"]);
    let raised = Booking::update().add(|b| b.span.low, 4).returning_new().send(&table).await?;
    assert_eq!(raised.span, Some(Span { low: 5, high: 9 }));
    Ok(())
}

#[tokio::test]
async fn a_converted_entity_is_tested_as_it_is_read_and_stays_readable() -> Result<()> {
    let table = stocked::<Limits>(json!({"low": 9, "high": 1})).await?;
    assert_eq!(Limits::query().filter(|l| l.low.eq(1)).count(&table).await?, 1);
    refused(Limits::delete().when(|l| l.low.eq(9)).send(&table).await, ConditionFailed, &[]);
    refused(Limits::update().set(|l| l.low, 1).send(&table).await, InvalidValue, &["equal"]);
    Limits::delete().when(|l| l.high.eq(9)).send(&table).await?;
    assert_eq!(get_raw(&table, "ONLY", "ONLY").await, None);
    Ok(())
}

#[tokio::test]
async fn an_update_finds_the_entry_of_a_map_under_a_key_in_upper_case() -> Result<()> {
    let guest = Uuid::from_u128(0xabcd);
    let stored = || json!({"guests": {guest.to_string().to_uppercase(): 2}});
    for (update, expected) in [
        (Booking::update().add(|b| b.guests.key(guest), 1), json!({guest.to_string(): 3})),
        (Booking::update().set(|b| b.guests.key(guest), 7), json!({guest.to_string(): 7})),
        (Booking::update().remove(|b| b.guests.key(guest)), json!({})),
    ] {
        let table = stocked(stored()).await?;
        update.send(&table).await?;
        let item: Json = serde_dynamo::from_item(get_raw(&table, "ONLY", "ONLY").await.unwrap()).unwrap();
        assert_eq!(item["guests"], expected);
    }
    Ok(())
}

#[tokio::test]
async fn a_unit_variant_in_a_map_and_a_key_that_does_not_parse_are_errors() -> Result<()> {
    for (stored, cause) in [
        (json!({"state": {"Open": null}}), "unit variant"),
        (json!({"by_owner_pk": "TEAM#red", "by_owner_sk": "ONLY"}), "OWNER#<owner>"),
    ] {
        refused(Booking::get().send(&*stocked::<Booking>(stored).await?).await, Decode, &[cause]);
    }
    Ok(())
}

#[tokio::test]
async fn an_appended_element_counts_its_list_towards_the_limit_on_nesting() -> Result<()> {
    let table = stocked::<Booking>(json!({})).await?;
    let append =
        |levels| Booking::update().append(|b| b.notes, [(1..levels).fold(json!(0), |inner, _| json!([inner]))]);
    refused(append(32).send(&table).await, InvalidValue, &["32 levels"]);
    append(31).send(&table).await
}
