//~ take `note` out of `Summary`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1", project("total")))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_id, on = "gsi1", pk = "ALL", sk = "<id>", returns = Summary))]
struct Order {
    id: String,
    total: u64,
    note: String,
}

#[derive(DynamoProjection)]
#[dynamo(of = Order)]
struct Summary {
    total: u64,
    note: String,
}

fn main() {}
