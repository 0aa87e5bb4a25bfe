//~ both stored as `id`
//~ unreachable
//~ read under another name
//~ an empty name

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: String,
    #[serde(rename = "id", alias = "old")]
    legacy: String,
    #[serde(rename(serialize = "sum"))]
    total: u64,
    #[serde(rename = "")]
    note: String,
}

fn main() {}
