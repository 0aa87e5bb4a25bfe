//~ could not take an item out

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "inverted", partition_key = "sk", sort_key = "pk"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(inverted, pk = "ORDER", sk = "ORDER#<id>", when = |open| *open))]
struct Order {
    id: String,
    open: bool,
}

fn main() {}
