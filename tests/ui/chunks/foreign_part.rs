//~ is not in the primary key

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
    month: String,
    #[dynamo(chunk = "STATS#<month>")]
    stats: Stats,
}

fn main() {}
