//~ the fields are `id`, `total`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<warehouse>")]
struct Order {
    id: String,
    total: u64,
}

fn main() {
    let _ = Order::get("w1");
}
