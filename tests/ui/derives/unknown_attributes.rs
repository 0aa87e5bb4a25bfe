//~ the attributes are
//~ `sk` is given twice
//~ go on the struct

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER", cache = true, sk = "AGAIN")]
struct Order {
    #[dynamo(pk)]
    id: String,
}

fn main() {}
