//~ both halves of a key
//~ has two types
//~ refuses this name for a key attribute

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "same", partition_key = "a", sort_key = "a"))]
#[dynamo(gsi(name = "typed", partition_key = number("sk")))]
#[dynamo(gsi(name = "blank", partition_key = ""))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
}

fn main() {}
