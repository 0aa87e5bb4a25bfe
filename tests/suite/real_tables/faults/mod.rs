//! Single inputs on which a design could misread, lose or make up data, each with its right result.
//!
//! The items are written with the plain SDK, as older code, newer code or another program would have written them.

mod conditions;
mod expiry;
mod growth;
mod index_keys;
mod limits;
mod near_misses;
mod replace;
mod save_changes;
mod updates;
mod waiting;

use dynamo_entity::testing::{self, TestTable};
use dynamo_entity::tooling::{self, FindingKind};
use dynamo_entity::{DynamoTable, Item, Table};
use serde_json::Value as Json;

use crate::support::{get_raw, put_raw, s};

/// The item with these attributes. Unless they have keys of their own, both its keys are `A`.
fn raw(attributes: &Json) -> Item {
    let mut item: Item = serde_dynamo::to_item(attributes).unwrap();
    for key in ["pk", "sk"] {
        item.entry(key.to_owned()).or_insert_with(|| s("A"));
    }
    item
}

async fn table_with<T: DynamoTable>(items: impl IntoIterator<Item = Item>) -> TestTable<T> {
    let table = testing::table().await.unwrap();
    for item in items {
        put_raw(&table, item).await;
    }
    table
}

/// The item whose keys are both `A`.
async fn stored<T>(table: &Table<T>) -> Item {
    get_raw(table, "A", "A").await.expect("the item is gone")
}

async fn findings<T: DynamoTable>(table: &Table<T>) -> Vec<FindingKind> {
    tooling::audit(table).run().await.unwrap().findings.into_iter().map(|finding| finding.kind).collect()
}
