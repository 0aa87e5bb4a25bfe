//~ `id` is an `Option`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

type Id = Option<String>;

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: Id,
}

fn main() {}
