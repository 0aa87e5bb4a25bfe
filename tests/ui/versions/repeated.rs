//~ has one `version` field
//~ cannot be both

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: String,
    #[dynamo(version)]
    version: u64,
    #[dynamo(version)]
    revision: u64,
    #[dynamo(created_at, updated_at)]
    at: u64,
}

fn main() {}
