//~ needs a template for its partition key

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
struct Order {
    id: String,
}

fn main() {}
