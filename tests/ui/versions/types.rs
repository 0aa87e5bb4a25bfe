//~ able to count it up
//~ the `ttl` field
//~ the `created_at` field
//~ the `updated_at` field

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: String,
    #[dynamo(version)]
    version: String,
    #[dynamo(ttl)]
    until: jiff::civil::Date,
    #[dynamo(created_at)]
    created: String,
    #[dynamo(updated_at)]
    updated: std::time::SystemTime,
}

fn main() {}
