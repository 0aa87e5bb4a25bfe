//~ already has a function `get`
//~ already has a function `by_id`
//~ starts with the name of the function

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
#[dynamo(index(get, pk = "A"))]
#[dynamo(index(by_id, pk = "B"))]
#[dynamo(unique(by_id, key = "C#<id>"))]
#[dynamo(index(pk = "D"))]
struct Order {
    id: String,
}

fn main() {}
