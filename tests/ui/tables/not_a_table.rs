//~ is not a table that lists the entity

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_id, on = "gsi1", pk = "ALL", sk = "<id>"))]
struct Order {
    id: String,
}

fn main() {}
