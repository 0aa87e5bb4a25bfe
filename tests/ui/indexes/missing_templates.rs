//~ needs a `pk`
//~ needs an `sk`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1"), gsi(name = "gsi2"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_id, on = "gsi1", sk = "<id>"))]
#[dynamo(index(all, on = "gsi2", pk = "ALL"))]
struct Order {
    id: String,
}

fn main() {}
