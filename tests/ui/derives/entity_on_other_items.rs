//~ derive `DynamoTable`
//~ write `struct Pair
//~ write `struct Bits

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>")]
enum Choice {
    One,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>")]
struct Pair(String, u32);

#[derive(DynamoEntity)]
#[dynamo(pk = "<id>")]
union Bits {
    id: u32,
}

fn main() {}
