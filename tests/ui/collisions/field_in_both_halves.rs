//~ could not be proven

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Cart(Cart),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "<a>#<b>", sk = "<b>#X<a>")]
struct Order {
    a: String,
    b: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "<id>", sk = "<id>")]
struct Cart {
    id: String,
}

fn main() {}
