//~ the stored attributes are not these fields

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
#[serde(transparent)]
struct Order {
    id: String,
}

fn main() {}
