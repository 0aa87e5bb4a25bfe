//~ by a text sort key

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: String,
    #[dynamo(chunk = "ORDER#STATS")]
    stats: Stats,
}

fn main() {}
