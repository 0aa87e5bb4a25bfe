//~ holds one entity
//~ in the table twice
//~ one `other` variant

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Empty {},
    Again(Box<Order>),
    #[dynamo(other)]
    Raw(dynamo_entity::Item),
    #[dynamo(other)]
    Rest(dynamo_entity::Item),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
}

fn main() {}
