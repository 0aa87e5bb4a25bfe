//~ so it is not one value
//~ cannot be `key_only`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    views: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<stats>")]
struct Order {
    #[serde(flatten)]
    stats: Stats,
    #[serde(flatten)]
    #[dynamo(key_only)]
    more: Stats,
}

fn main() {}
