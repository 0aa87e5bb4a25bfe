//~ is a float
//~ is bytes

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "PRICE#<price>", sk = "HASH#<hash>")]
struct Order {
    price: f64,
    hash: Vec<u8>,
}

fn main() {}
