//~ the template is empty

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "")]
struct Order {
    id: String,
}

fn main() {}
