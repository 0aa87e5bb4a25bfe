//! No entity is hidden or overwritten for a time to live that the service ignores, and none is given one by accident.

use std::collections::BTreeMap;

use dynamo_entity::ErrorKind::{AlreadyExists, Decode, InvalidValue};
use dynamo_entity::prelude::*;
use dynamo_entity::{Item, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{raw, stored, table_with};
use crate::support::{refused, scan_raw};

const FUTURE: i64 = 4_000_000_000;

/// The last is in 2001.
const IGNORED: [i64; 3] = [0, -1, 1_000_000_000];

fn expiring(expires: i64) -> Item {
    raw(&json!({"expires": expires}))
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Undeclared {
    #[dynamo(ttl)]
    expires: i64,
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Lasting {
    #[dynamo(ttl(zero = "never"))]
    expires: i64,
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Lapsed {
    #[dynamo(ttl(zero = "expired"))]
    expires: i64,
}

#[tokio::test]
async fn an_ignored_ttl_fails_reads_and_blocks_create_until_its_meaning_is_declared() {
    for expires in IGNORED {
        let table = table_with::<Undeclared>([expiring(expires)]).await;
        refused(Undeclared::get().send(&table).await, Decode, &["expires", "ttl(zero"]);
        refused(Undeclared::query().count(&table).await, Decode, &["expires"]);
        refused(Undeclared { expires: FUTURE }.create().send(&table).await, AlreadyExists, &[]);
        assert_eq!(stored(&table).await, expiring(expires));
    }
}

#[tokio::test]
async fn an_ignored_ttl_means_what_the_field_declares() -> Result<()> {
    for expires in IGNORED {
        let table = table_with::<Lasting>([expiring(expires)]).await;
        assert_eq!(Lasting::get().send(&table).await?, Some(Lasting { expires }));
        refused(Lasting { expires: FUTURE }.create().send(&table).await, AlreadyExists, &[]);

        let table = table_with::<Lapsed>([expiring(expires)]).await;
        assert_eq!(Lapsed::get().send(&table).await?, None);
        Lapsed { expires: FUTURE }.create().send(&table).await?;
        assert_eq!(stored(&table).await, expiring(FUTURE));
    }
    Ok(())
}

#[derive(DynamoTable)]
enum Site {
    Session(Session),
    Member(Member),
    Profile(Profile),
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "SESSION", sk = "SESSION")]
struct Session {
    #[dynamo(ttl)]
    expires: i64,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "A", sk = "A")]
struct Member {
    #[serde(flatten)]
    card: Card,
}

#[derive(Debug, DynamoDocument, Serialize, Deserialize)]
struct Card {
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<i64>,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "PROFILE", sk = "PROFILE")]
struct Profile {
    #[dynamo(chunk = "PROFILE#EXTRA")]
    extra: Extra,
}

#[derive(Debug, DynamoDocument, Serialize, Deserialize)]
struct Extra {
    #[serde(flatten)]
    numbers: BTreeMap<String, i64>,
}

#[tokio::test]
async fn no_write_stores_a_flattened_field_under_the_name_of_the_tables_ttl() {
    let member = |expires| Member { card: Card { expires } };
    let doomed = member(Some(FUTURE));
    let site = table_with::<Site>([]).await;
    let start = Member::update().or_create(&doomed).into_any();
    for write in [doomed.create().into_any(), doomed.upsert().into_any(), start] {
        refused(write.send(&site).await, InvalidValue, &["expires"]);
        assert_eq!(scan_raw(&site).await, []);
    }

    let site = table_with::<Site>([raw(&json!({}))]).await;
    for write in [
        doomed.replace().into_any(),
        doomed.save_changes(&member(None)).into_any(),
        Member::update().set(|m| m.card.expires, FUTURE).into_any(),
        Member::update().add(|m| m.card.expires, FUTURE).into_any(),
    ] {
        refused(write.send(&site).await, InvalidValue, &["expires"]);
        assert_eq!(stored(&site).await, raw(&json!({})));
    }
}

#[tokio::test]
async fn no_write_stores_a_flattened_entry_of_a_chunk_under_the_name_of_the_tables_ttl() {
    let profile = |name: &str| Profile { extra: Extra { numbers: [(name.to_owned(), FUTURE)].into() } };
    let site = table_with::<Site>([]).await;
    profile("born").create().send(&site).await.unwrap();
    let (before, doomed) = (scan_raw(&site).await, profile("expires"));
    for write in [
        doomed.replace().into_any(),
        doomed.save_changes(&profile("born")).into_any(),
        Profile::update().set(|p| p.extra, &doomed.extra).into_any(),
        Profile::update().set(|p| p.extra.numbers.key("expires"), FUTURE).into_any(),
    ] {
        refused(write.send(&site).await, InvalidValue, &["expires"]);
        assert_eq!(scan_raw(&site).await, before);
    }
}
