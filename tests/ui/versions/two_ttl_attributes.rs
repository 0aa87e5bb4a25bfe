//~ a table has one ttl attribute

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Cart(Cart),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    #[dynamo(ttl)]
    until: u64,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CART#<id>", sk = "CART")]
struct Cart {
    id: String,
    #[dynamo(ttl)]
    expires: u64,
}

fn main() {}
