//~ is not text

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = number("n"), pk = "<id>", unique(by_email, key = "EMAIL#<email>"))]
struct Order {
    id: u64,
    email: String,
}

fn main() {}
