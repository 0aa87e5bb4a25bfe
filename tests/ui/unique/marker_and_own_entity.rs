//~ the unique marker of `Order::by_email`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", unique(by_email, key = "<email>"))]
struct Order {
    id: String,
    email: String,
}

fn main() {}
