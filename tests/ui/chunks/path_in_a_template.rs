//~ inside the field `stats`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_views, pk = "<stats.views>"))]
struct Order {
    id: String,
    #[dynamo(chunk = "ORDER#STATS")]
    stats: Stats,
}

fn main() {}
