//~ is not an entity of the table

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Cart(Cart),
}

#[derive(Serialize, Deserialize)]
struct Order {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CART#<id>", sk = "CART")]
struct Cart {
    id: String,
}

fn main() {}
