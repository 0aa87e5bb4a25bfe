//~ take no `dynamo` attributes

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    #[dynamo(version)]
    version: u64,
}

fn main() {}
