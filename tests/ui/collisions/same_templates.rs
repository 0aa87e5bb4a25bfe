//~ can have the same primary key

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Refund(Refund),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<id>")]
struct Order {
    customer: String,
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<id>")]
struct Refund {
    customer: String,
    id: String,
}

fn main() {}
