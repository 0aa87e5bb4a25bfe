//~ this is a projection of

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
#[dynamo(index(all, pk = "ALL", returns = Summary))]
struct Order {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>")]
struct Cart {
    id: String,
}

#[derive(DynamoProjection)]
#[dynamo(of = Cart)]
struct Summary {
    id: String,
}

fn main() {}
