//~ are not known

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    #[dynamo(chunk = "NOTE")]
    note: String,
}

fn main() {}
