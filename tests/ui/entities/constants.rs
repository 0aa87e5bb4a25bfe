//~ which only a template may write
//~ the constant would overwrite it
//~ a name of its own

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", constant(pk = "order", kind = "order"))]
struct Order {
    id: String,
    kind: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", constant(Kind = "a", Kind = "b"))]
struct Twice {
    id: String,
}

fn main() {}
