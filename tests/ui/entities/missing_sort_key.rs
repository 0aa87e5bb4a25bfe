//~ has no `sk`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>")]
struct Order {
    id: String,
}

fn main() {}
