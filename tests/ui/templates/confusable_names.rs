//~ is also the start of

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(KeyPart, Serialize, Deserialize)]
enum Stage {
    #[serde(rename = "new")]
    New,
    #[serde(rename = "new-ish")]
    Newish,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<stage>-<id>")]
struct Order {
    stage: Stage,
    id: String,
}

fn main() {}
