//~ did you mean "gsi1"?

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_id, on = "gis1", pk = "ALL", sk = "<id>"))]
struct Order {
    id: String,
}

fn main() {
    let _ = Order::by_id().consistent();
}
