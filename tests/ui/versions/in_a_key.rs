//~ a primary key is the caller's
//~ no value until the write is sent

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "<created:010>")]
#[dynamo(index(edited, pk = "EDITED", when = |version| *version > 1))]
struct Order {
    id: String,
    #[dynamo(created_at)]
    created: u64,
    #[dynamo(version)]
    version: u64,
}

fn main() {}
