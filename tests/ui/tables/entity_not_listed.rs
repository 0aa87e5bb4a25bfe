//~ is not a table that lists the entity

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1"))]
enum Shop {
    Cart(Cart),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CART#<id>", sk = "CART")]
struct Cart {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_id, on = "gsi1", pk = "ALL", sk = "<id>"))]
struct Order {
    id: String,
}

fn main() {
    let _ = Order::by_id().id_eq("o1");
}
