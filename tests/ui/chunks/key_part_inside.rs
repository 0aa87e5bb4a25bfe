//~ move the value out of the chunk

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_note, pk = "<note>"))]
struct Order {
    id: String,
    #[dynamo(chunk("NOTE", value))]
    note: String,
}

fn main() {}
