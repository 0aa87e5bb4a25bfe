//~ control character

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER\u{1}<id>")]
struct Order {
    id: String,
}

fn main() {}
