//~ no `>` closes
//~ does not start with a separator

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "注文#<größe→é")]
struct Order {
    größe: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>→<größe>")]
struct Arrow {
    id: String,
    größe: String,
}

fn main() {}
