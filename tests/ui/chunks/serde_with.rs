//~ are not the document's fields

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    #[serde(with = "Stats")]
    #[dynamo(chunk = "ORDER#STATS")]
    stats: Stats,
}

fn main() {}
