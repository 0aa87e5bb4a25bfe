//~ with 10 before 9

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "LINE#<line>")]
struct Order {
    id: String,
    line: u32,
}

fn main() {}
