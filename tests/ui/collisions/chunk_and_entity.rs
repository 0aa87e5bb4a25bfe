//~ the chunk `Order.note`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Note(Note),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
    #[dynamo(chunk("NOTE", value))]
    note: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "NOTE")]
struct Note {
    id: String,
}

fn main() {}
