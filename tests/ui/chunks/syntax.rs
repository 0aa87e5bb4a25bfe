//~ the template of its sort key
//~ only a chunk can be

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    #[dynamo(chunk)]
    note: String,
    #[dynamo(unversioned)]
    views: u64,
}

fn main() {}
