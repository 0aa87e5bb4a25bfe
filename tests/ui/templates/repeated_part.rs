//~ twice in one template

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>#<id>")]
struct Order {
    id: String,
}

fn main() {}
