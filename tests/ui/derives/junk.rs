//~ with a comma between entries
//~ expected the name of an attribute
//~ with a comma between entries

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>" sk = "ORDER")]
struct Order {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>", 42)]
struct Number {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>")]
#[dynamo]
struct Bare {
    id: String,
}

fn main() {
    let _ = Order::get("o1");
}
