//~ needs a template for its marker

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", unique(by_email))]
struct Order {
    id: String,
    email: String,
}

fn main() {}
