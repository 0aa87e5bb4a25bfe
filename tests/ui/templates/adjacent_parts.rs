//~ where `first` ends and `last` begins

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<first><last>")]
struct Order {
    first: String,
    last: String,
}

fn main() {}
