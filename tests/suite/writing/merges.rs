//! `save_changes` where what is stored has more than the design knows, or has it under older names.

use std::collections::BTreeSet;

use aws_sdk_dynamodb::types::AttributeValue::Ss;
use dynamo_entity::ErrorKind::{Decode, InvalidValue, NotFound};
use dynamo_entity::prelude::*;
use dynamo_entity::testing::{self, TestTable};
use dynamo_entity::{Condition, Item, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use uuid::Uuid;

use crate::support::{get_raw, put_raw, refused};

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "CART", sk = "CART")]
struct Cart {
    #[serde(default, alias = "rows")]
    lines: Vec<Line>,
    #[serde(alias = "present")]
    gift: Option<Line>,
    #[serde(default)]
    roles: BTreeSet<Role>,
    #[serde(default)]
    wraps: Vec<Colour>,
    #[serde(default)]
    ribbons: BTreeSet<Colour>,
    #[serde(default)]
    shares: BTreeSet<Uuid>,
}

#[derive(Clone, Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
struct Line {
    sku: String,
    count: u32,
    currency: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Role {
    #[serde(alias = "admin")]
    Admin,
    Guest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Colour {
    Red,
    Blue,
    #[serde(other)]
    Unknown,
}

fn line(sku: &str, count: u32) -> Line {
    Line { sku: sku.into(), count, currency: "EUR".into() }
}

/// A line as newer code stores it, with an entry that names the line.
fn newer(sku: &str, count: u32) -> Json {
    json!({"sku": sku, "count": count, "currency": "EUR", "note": format!("on {sku}")})
}

fn item_of(mut attributes: Json) -> Item {
    (attributes["pk"], attributes["sk"]) = ("CART".into(), "CART".into());
    serde_dynamo::to_item(attributes).unwrap()
}

async fn stocked(attributes: Json) -> Result<(TestTable<Cart>, Cart)> {
    let table = testing::table().await?;
    put_raw(&table, item_of(attributes)).await;
    let cart = Cart::get().send(&table).await?.unwrap();
    Ok((table, cart))
}

async fn stored(table: &Table<Cart>) -> Json {
    serde_dynamo::from_item(get_raw(table, "CART", "CART").await.unwrap()).unwrap()
}

/// Saves these lines over the lines `a`, `b` and `c`, and returns the note that each then has.
async fn notes_after(lines: &[(&str, u32)]) -> Result<Vec<String>> {
    let (table, old) = stocked(json!({"lines": [newer("a", 1), newer("b", 2), newer("c", 3)]})).await?;
    let new = Cart { lines: lines.iter().map(|(sku, count)| line(sku, *count)).collect(), ..old.clone() };
    assert_eq!(new.save_changes(&old).returning_new().send(&table).await?, new);
    let lines = stored(&table).await["lines"].as_array().unwrap().clone();
    Ok(lines.iter().map(|line| line["note"].as_str().unwrap_or("").to_owned()).collect())
}

#[tokio::test]
async fn unknown_entries_stay_with_their_element_of_a_list() -> Result<()> {
    assert_eq!(notes_after(&[("a", 9), ("b", 8), ("c", 3)]).await?, ["on a", "on b", "on c"]);
    assert_eq!(notes_after(&[("a", 2), ("b", 1), ("c", 3)]).await?, ["on a", "on b", "on c"]);
    assert_eq!(notes_after(&[("c", 3), ("a", 1), ("b", 2)]).await?, ["on c", "on a", "on b"]);
    assert_eq!(notes_after(&[("b", 9), ("c", 3)]).await?, ["on b", "on c"]);
    assert_eq!(notes_after(&[("b", 9), ("x", 7), ("c", 3)]).await?, ["on b", "", "on c"]);
    assert_eq!(notes_after(&[("x", 7), ("a", 9), ("b", 2), ("c", 3)]).await?, ["", "on a", "on b", "on c"]);
    assert_eq!(notes_after(&[("b", 2), ("c", 3), ("x", 7)]).await?, ["on b", "on c", ""]);
    Ok(())
}

#[tokio::test]
async fn a_list_is_refused_where_unknown_entries_could_belong_to_either_of_two_elements() -> Result<()> {
    for lines in [&[("b", 1), ("c", 3)][..], &[("b", 2), ("c", 3), ("a", 9)]] {
        refused(notes_after(lines).await, InvalidValue, &["lines", "does not know"]);
    }
    let (table, old) = stocked(json!({"rows": [line("a", 1), line("b", 2)]})).await?;
    let new = Cart { lines: vec![line("b", 1)], ..old.clone() };
    assert_eq!(new.save_changes(&old).returning_new().send(&table).await?, new);
    Ok(())
}

#[tokio::test]
async fn a_change_inside_a_field_under_an_alias_moves_the_field() -> Result<()> {
    let (table, old) = stocked(json!({"present": newer("a", 1), "rows": [newer("b", 1)]})).await?;
    Cart { gift: Some(line("a", 2)), lines: vec![line("b", 2)], ..old.clone() }.save_changes(&old).send(&table).await?;
    assert_eq!(
        stored(&table).await,
        json!({"pk": "CART", "sk": "CART", "gift": newer("a", 2), "lines": [newer("b", 2)]})
    );
    Ok(())
}

#[tokio::test]
async fn a_new_value_keeps_the_unknown_entries_of_one_that_was_stored_meanwhile() -> Result<()> {
    let (table, old) = stocked(json!({})).await?;
    put_raw(&table, item_of(json!({"gift": newer("a", 1)}))).await;
    Cart { gift: Some(line("a", 2)), ..old.clone() }.save_changes(&old).send(&table).await?;
    assert_eq!(stored(&table).await["gift"], newer("a", 2));
    Ok(())
}

#[tokio::test]
async fn nothing_is_merged_into_an_entity_that_no_longer_decodes() -> Result<()> {
    let (table, old) = stocked(json!({"lines": [newer("a", 1)]})).await?;
    put_raw(&table, item_of(json!({"lines": [newer("a", 1)], "roles": ["Owner"]}))).await;
    refused(Cart { lines: vec![line("a", 2)], ..old.clone() }.save_changes(&old).send(&table).await, Decode, &[]);
    assert_eq!(stored(&table).await["lines"], json!([newer("a", 1)]));
    Ok(())
}

#[tokio::test]
async fn removing_a_member_removes_it_under_its_alias_too() -> Result<()> {
    let (fresh, _) = stocked(json!({})).await?;
    let mut item = item_of(json!({}));
    item.insert("roles".into(), Ss(vec!["admin".into(), "Admin".into(), "Guest".into()]));
    put_raw(&fresh, item).await;
    let (table, meter) = fresh.metered();
    let cart = Cart::update().remove_members(|c| c.roles, [Role::Admin]).returning_new().send(&table).await?;
    assert_eq!((cart.roles, meter.requests()), ([Role::Guest].into(), 1));
    Ok(())
}

#[tokio::test]
async fn variants_that_the_design_does_not_know_stay_in_a_list_and_in_a_set() -> Result<()> {
    let table = testing::table::<Cart>().await?;
    let mut item = item_of(json!({"wraps": ["Red", "Green", "Pink"]}));
    item.insert("ribbons".into(), Ss(vec!["Green".into(), "Pink".into(), "Red".into()]));
    put_raw(&table, item).await;
    let old = Cart::get().send(&table).await?.unwrap();
    let wraps = vec![Colour::Unknown, Colour::Unknown, Colour::Blue];
    Cart { wraps, ribbons: [Colour::Unknown, Colour::Blue].into(), ..old.clone() }
        .save_changes(&old)
        .send(&table)
        .await?;
    let mut stored = stored(&table).await;
    stored["ribbons"].as_array_mut().unwrap().sort_by_key(Json::to_string);
    assert_eq!(
        [&stored["wraps"], &stored["ribbons"]],
        [&json!(["Green", "Pink", "Blue"]), &json!(["Blue", "Green", "Pink"])]
    );
    Ok(())
}

#[tokio::test]
async fn removing_a_member_removes_it_in_each_letter_case() -> Result<()> {
    let (table, id) = (testing::table::<Cart>().await?, Uuid::from_u128(0xabcd));
    let mut item = item_of(json!({}));
    item.insert("shares".into(), Ss(vec![id.to_string(), id.to_string().to_uppercase()]));
    put_raw(&table, item).await;
    assert!(Cart::update().remove_members(|c| c.shares, [id]).returning_new().send(&table).await?.shares.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_condition_that_always_holds_leaves_the_other_guards_in_force() -> Result<()> {
    let table = testing::table::<Cart>().await?;
    let update = Cart::update().append(|c| c.wraps, [Colour::Red]);
    let update = update.when(|c| Condition::all([]) | c.shares.contains(Uuid::from_u128(0xabcd)));
    refused(update.send(&table).await, NotFound, &[]);
    assert_eq!(get_raw(&table, "CART", "CART").await, None);
    Ok(())
}
