//~ add "nickname"

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1", project("nick")))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
#[dynamo(index(by_id, on = "gsi1", pk = "ALL", sk = "<id>"))]
struct Order {
    id: String,
    #[serde(alias = "nickname")]
    nick: Option<String>,
}

fn main() {}
