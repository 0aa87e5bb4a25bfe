//~ lacks `id`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "CUSTOMER#<customer>", sk = "ORDER#<id>")]
struct Order {
    customer: String,
    id: String,
    #[dynamo(chunk = "STATS")]
    stats: Stats,
}

fn main() {}
