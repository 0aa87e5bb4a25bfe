//~ serde skips `id`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    #[serde(skip)]
    id: String,
}

fn main() {}
