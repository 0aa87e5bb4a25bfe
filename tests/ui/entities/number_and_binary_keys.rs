//~ which is a number
//~ which is binary

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = number("n"), sort_key = binary("b"), pk = "ORDER#<number>", sk = "<id>")]
struct Order {
    number: u32,
    id: String,
}

fn main() {}
