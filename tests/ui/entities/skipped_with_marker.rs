//~ serde skips this field

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: String,
    #[serde(skip)]
    #[dynamo(version)]
    version: u64,
}

fn main() {}
