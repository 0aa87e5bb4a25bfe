//! `replace` keeps what the design does not know, and what it knows only as a read returns it.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::Result;
use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{raw, stored, table_with};
use crate::support::{get_raw, item, n, s};

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct User {
    #[serde(alias = "login")]
    name: String,
    #[serde(skip_serializing)]
    hash: Option<String>,
    address: Option<Address>,
    #[dynamo(version)]
    version: u64,
}

#[derive(Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
struct Address {
    #[serde(alias = "town")]
    city: String,
}

async fn renamed(users: &Table<User>) -> Result<User> {
    Ok(User { name: "bob".into(), ..User::get().send(users).await?.unwrap() })
}

#[tokio::test]
async fn a_field_of_newer_code_stays_unless_it_is_discarded() -> Result<()> {
    let users = table_with([raw(&json!({"name": "ann", "plan": {"seats": 3}, "version": 1}))]).await;
    renamed(&users).await?.replace().send(&users).await?;
    assert_eq!(stored(&users).await, raw(&json!({"name": "bob", "plan": {"seats": 3}, "version": 2})));
    Transaction::new().with(renamed(&users).await?.replace()).send(&users).await?;
    Batch::write([renamed(&users).await?.replace()]).send(&users).await?;
    assert_eq!(stored(&users).await, raw(&json!({"name": "bob", "plan": {"seats": 3}, "version": 4})));

    renamed(&users).await?.replace().discard_unknown().send(&users).await?;
    assert_eq!(stored(&users).await, raw(&json!({"name": "bob", "version": 5})));
    Ok(())
}

#[tokio::test]
async fn a_field_that_is_read_and_never_written_stays() -> Result<()> {
    let users = table_with([raw(&json!({"name": "ann", "hash": "x1", "version": 1}))]).await;
    let user = renamed(&users).await?;
    assert_eq!(user.hash.as_deref(), Some("x1"));
    user.replace().send(&users).await?;
    assert_eq!(stored(&users).await, raw(&json!({"name": "bob", "hash": "x1", "version": 2})));
    Ok(())
}

#[tokio::test]
async fn the_current_name_wins_over_an_alias_beside_it_and_a_replace_removes_the_alias() -> Result<()> {
    let both = json!({"name": "ann", "login": "old", "address": {"city": "Rome", "town": "Oslo"}, "version": 1});
    let users = table_with::<User>([raw(&both)]).await;
    let user = User { name: "ann".into(), hash: None, address: Some(Address { city: "Rome".into() }), version: 1 };
    assert_eq!(User::scan().first(&users).await?.as_ref(), Some(&user));
    assert_eq!(User::get().send(&users).await?.as_ref(), Some(&user));
    user.replace().send(&users).await?;
    assert_eq!(stored(&users).await, raw(&json!({"name": "ann", "address": {"city": "Rome"}, "version": 2})));
    Ok(())
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Parcel {
    #[dynamo(chunk = "A#ADDRESS")]
    address: Address,
}

#[tokio::test]
async fn a_field_of_newer_code_stays_in_a_chunk() -> Result<()> {
    let address = raw(&json!({"sk": "A#ADDRESS", "town": "Oslo", "zip": "0150"}));
    let parcels = table_with::<Parcel>([raw(&json!({"weight": 3})), address]).await;
    Parcel { address: Address { city: "Rome".into() } }.replace().send(&parcels).await?;
    let chunk = get_raw(&parcels, "A", "A#ADDRESS").await.unwrap();
    assert_eq!((&chunk["city"], &chunk["zip"], chunk.get("town")), (&s("Rome"), &s("0150"), None));
    assert_eq!(stored(&parcels).await["weight"], n(3));
    Ok(())
}

#[derive(Clone, Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Open {
    name: String,
    #[serde(flatten)]
    rest: BTreeMap<String, Json>,
}

#[tokio::test]
async fn sets_and_binary_under_a_flattened_map_keep_their_types() -> Result<()> {
    let with_name = |name: &str| {
        let tags = AttributeValue::Ss(vec!["red".into()]);
        let mut attributes = raw(&json!({"name": name}));
        attributes.extend(item([
            ("nested", AttributeValue::M(item([("tags", tags.clone())]))),
            ("tags", tags),
            ("sizes", AttributeValue::Ns(vec!["7".into()])),
            ("photo", AttributeValue::B(vec![0, 255].into())),
        ]));
        attributes
    };
    let table = table_with::<Open>([with_name("ann")]).await;
    let old = Open::get().send(&table).await?.unwrap();
    Open { name: "bob".into(), ..old.clone() }.replace().send(&table).await?;
    assert_eq!(stored(&table).await, with_name("bob"));
    Open { name: "cy".into(), ..old.clone() }.save_changes(&old).send(&table).await?;
    assert_eq!(stored(&table).await, with_name("cy"));
    Ok(())
}
