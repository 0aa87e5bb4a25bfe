//~ could not be read back from the key

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id:plain>#ORDER")]
struct Order {
    #[dynamo(key_only)]
    id: String,
}

fn main() {}
