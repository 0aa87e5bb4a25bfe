//~ use its name in Rust, `id`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<OrderId>")]
struct Order {
    #[serde(rename = "OrderId")]
    id: String,
}

fn main() {}
