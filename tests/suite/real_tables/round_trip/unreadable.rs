//! Writes that would leave an item unreadable or doomed, for a reason that lies outside the value's own shape.

use std::collections::BTreeMap;

use dynamo_entity::ErrorKind::{InvalidValue, OutOfRange};
use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{get_raw, item, n, put_raw, refused, s, scan_raw};

#[derive(DynamoTable)]
enum Site {
    Lease(Lease),
    Profile(Profile),
    Battery(Battery),
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "LEASE", sk = "LEASE")]
struct Lease {
    #[dynamo(ttl)]
    expires: i64,
}

#[derive(Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "PROFILE", sk = "PROFILE")]
struct Profile {
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "BATTERY", sk = "BATTERY")]
struct Battery {
    charge: Percent,
}

#[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Percent(u8);

impl TryFrom<u8> for Percent {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number <= 100 { Ok(Self(number)) } else { Err("more than 100") }
    }
}

#[tokio::test]
async fn a_sum_that_the_type_would_not_read_is_refused() -> Result<()> {
    let site = testing::table::<Site>().await?;
    Battery { charge: Percent(85) }.create().send(&site).await?;
    Battery::update().add(|b| b.charge, Percent(5)).send(&site).await?;
    let error = Battery::update().add(|b| b.charge, Percent(20)).send(&site).await.unwrap_err();
    assert!(matches!(error.kind(), InvalidValue | OutOfRange), "{error:?}");
    assert_eq!(Battery::get().consistent().send(&site).await?, Some(Battery { charge: Percent(90) }));
    Ok(())
}

#[tokio::test]
async fn a_value_that_its_own_type_would_not_read_is_refused() -> Result<()> {
    let site = testing::table::<Site>().await?;
    refused(Battery { charge: Percent(101) }.create().send(&site).await, InvalidValue, &[]);
    assert_eq!(scan_raw(&site).await, []);
    Ok(())
}

#[tokio::test]
async fn a_flattened_entry_cannot_take_the_name_of_the_tables_ttl() -> Result<()> {
    let site = testing::table::<Site>().await?;
    let doomed = Profile { rest: [("expires".into(), json!(4_000_000_000_u64))].into() };
    refused(doomed.create().send(&site).await, InvalidValue, &["expires"]);
    assert_eq!(scan_raw(&site).await, []);

    Profile::default().create().send(&site).await?;
    refused(doomed.save_changes(&Profile::default()).send(&site).await, InvalidValue, &["expires"]);
    assert_eq!(Profile::get().consistent().send(&site).await?, Some(Profile::default()));
    Ok(())
}

#[tokio::test]
async fn a_ttl_that_is_a_duration_or_in_milliseconds_is_refused() -> Result<()> {
    let site = testing::table::<Site>().await?;
    let lease = Lease { expires: 4_000_000_000 };
    for expires in [3600, Timestamp::now().as_millisecond()] {
        refused(Lease { expires }.create().send(&site).await, InvalidValue, &["expires"]);
        assert_eq!(scan_raw(&site).await, []);

        lease.create().send(&site).await?;
        refused(Lease::update().set(|l| l.expires, expires).send(&site).await, InvalidValue, &["expires"]);
        assert_eq!(Lease::delete().returning_old().send(&site).await?.as_ref(), Some(&lease));
    }
    Ok(())
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto fails on an update with no expression")]
async fn a_flattened_map_reads_over_a_number_of_twenty_digits_and_leaves_it_as_stored() -> Result<()> {
    let site = testing::table::<Site>().await?;
    let stored = item([("pk", s("PROFILE")), ("sk", s("PROFILE")), ("serial", n("98765432109876543211"))]);
    put_raw(&site, stored.clone()).await;
    let profile = Profile::get().consistent().send(&site).await?.unwrap();
    profile.replace().send(&site).await?;
    assert_eq!(get_raw(&site, "PROFILE", "PROFILE").await, Some(stored));
    Ok(())
}

#[tokio::test]
async fn a_replace_that_changes_nothing_can_be_in_a_transaction() -> Result<()> {
    let site = testing::table::<Site>().await?;
    let profile = Profile { rest: [("name".to_owned(), json!("Ann"))].into() };
    let replace = || Transaction::new().with(profile.replace());
    refused(replace().send(&site).await, dynamo_entity::ErrorKind::NotFound, &[]);
    profile.create().send(&site).await?;
    replace().send(&site).await?;
    assert_eq!(Profile::get().consistent().send(&site).await?.as_ref(), Some(&profile));
    Ok(())
}

#[tokio::test]
async fn a_value_that_has_read_back_does_not_let_a_similar_one_through() -> Result<()> {
    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "LOG", sk = "LOG")]
    struct Log {
        entries: Vec<Entry>,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
        role: Option<u8>,
    }

    #[derive(Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Entry {
        Plain {
            count: u8,
        },
        Secret {
            count: u8,
            #[serde(skip_serializing)]
            _hidden: u8,
        },
    }

    let table = testing::table::<Log>().await?;
    let log = |entry, name: &str| Log { entries: vec![entry], rest: [(name.to_owned(), 1)].into(), role: None };
    for _ in 0..2 {
        log(Entry::Plain { count: 1 }, "rank").upsert().send(&table).await?;
        refused(log(Entry::Secret { count: 1, _hidden: 2 }, "rank").upsert().send(&table).await, InvalidValue, &[]);
        refused(log(Entry::Plain { count: 1 }, "role").upsert().send(&table).await, InvalidValue, &[]);
    }
    Ok(())
}
