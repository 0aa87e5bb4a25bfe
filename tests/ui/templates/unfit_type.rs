//~ `Vec<String>` cannot be in a key

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "TAGS#<tags>", sk = "<id>")]
#[dynamo(index(by_tags, pk = "ALL", sk = "<tags>"))]
struct Order {
    id: String,
    tags: Vec<String>,
}

fn main() {}
