//~ does not start with a separator
//~ followed by a digit

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>X", sk = "<n:plain>0")]
struct Order {
    id: String,
    n: u32,
}

fn main() {}
