//~ an index that `Order` does not declare

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "mail", partition_key = "email"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    email: String,
}

fn main() {}
