//~ less exactly
//~ more exactly

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ALL", sk = "ORDER#<id>")]
struct Order {
    id: String,
    #[dynamo(chunk = "STATS#<id:lower>")]
    stats: Stats,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ALL", sk = "CART#<id:lower>")]
struct Cart {
    id: String,
    #[dynamo(chunk = "STATS#<id>")]
    stats: Stats,
}

fn main() {}
