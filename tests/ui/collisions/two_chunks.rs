//~ and the chunk `Order.memo`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    #[dynamo(chunk("NOTE", value))]
    note: String,
    #[dynamo(chunk("NOTE", value))]
    memo: String,
}

fn main() {}
