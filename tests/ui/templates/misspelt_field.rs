//~ did you mean `customer`?

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "CUSTOMER#<custmer>", sk = "ORDER#<id>")]
struct Order {
    customer: String,
    id: String,
}

fn main() {
    let _ = Order::get("ann", "o1");
}
