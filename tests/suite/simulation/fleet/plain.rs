//! The program that uses the plain SDK. It leaves index keys stale, and chunks behind.

use aws_sdk_dynamodb::Error;
use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::{Item, Table};
use serde_json::{Value as Json, json};

use super::fields::{Values, partition};
use super::requests::Request;
use crate::support::{get_raw, item, s};

const HEAD: &str = "PART#HEAD";
const STATS: &str = "PART#STATS";
const NOTES: &str = "PART#NOTES";

pub async fn send<T>(table: &Table<T>, id: u8, request: &Request) -> Result<(), Error> {
    let (client, name) = (table.client(), table.name());
    let key = |sort| item([("pk", s(partition(id))), ("sk", s(sort))]);
    match request {
        Request::Upsert(new) => {
            let mut head: Item = serde_dynamo::to_item(new.part::<Json>(id, "")).unwrap();
            head.extend(key(HEAD));
            client.put_item().table_name(name).set_item(Some(head)).send().await?;
        }
        Request::Delete => drop(client.delete_item().table_name(name).set_key(Some(key(HEAD))).send().await?),
        Request::Set(path, new) => {
            let (sort, inside) = path.strip_prefix("/stats").map_or((HEAD, *path), |inside| (STATS, inside));
            let names = inside.split('/').skip(1).map(|name| (format!("#{name}"), name.to_owned()));
            let target = inside[1..].replace('/', ".#");
            let update = (client.update_item().table_name(name).set_key(Some(key(sort))))
                .condition_expression("attribute_exists(pk)")
                .set_expression_attribute_names(Some(names.collect()));
            // Programs spell a missing value in two ways.
            let value = new.get(path).map(s).or(id.is_multiple_of(3).then_some(AttributeValue::Null(true)));
            let update = match value {
                Some(value) => {
                    update.update_expression(format!("SET #{target} = :v")).expression_attribute_values(":v", value)
                }
                None => update.update_expression(format!("REMOVE #{target}")),
            };
            update.send().await?;
        }
        _ => panic!("the plain program cannot send {request:?}"),
    }
    Ok(())
}

/// Reads what is stored under a profile's key, with any chunks that were left behind.
pub async fn read<T>(table: &Table<T>, id: u8) -> Values {
    let query = (table.client().query().table_name(table.name()).consistent_read(true))
        .key_condition_expression("pk = :pk")
        .expression_attribute_values(":pk", s(partition(id)));
    let items: Vec<Json> = serde_dynamo::from_items(query.send().await.unwrap().items.unwrap_or_default()).unwrap();
    let under = |sort| items.iter().find(|item| item["sk"] == sort).cloned().unwrap_or_else(|| json!({}));
    let mut profile = under(HEAD);
    profile["stats"] = under(STATS);
    profile["notes"] = under(NOTES)["notes"].take();
    Values::of(&profile)
}

/// The owner that a profile's index key names, where its attribute names another or none.
#[derive(Debug, PartialEq)]
pub struct StaleKey {
    pub in_key: String,
    pub in_attribute: Option<String>,
}

pub async fn stale_key<T>(table: &Table<T>, id: u8) -> Option<StaleKey> {
    let head = get_raw(table, &partition(id), HEAD).await?;
    let text = |name| head.get(name)?.as_s().ok().cloned();
    let in_key = text("by_owner_pk")?.strip_prefix("OWNER#")?.to_owned();
    let in_attribute = text("owner");
    (in_attribute.as_ref() != Some(&in_key)).then_some(StaleKey { in_key, in_attribute })
}
