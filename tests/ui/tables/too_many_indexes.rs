//~ at most 20 global
//~ at most 5 local

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1"), gsi(name = "gsi2"), gsi(name = "gsi3"), gsi(name = "gsi4"), gsi(name = "gsi5"))]
#[dynamo(gsi(name = "gsi6"), gsi(name = "gsi7"), gsi(name = "gsi8"), gsi(name = "gsi9"), gsi(name = "gsi10"))]
#[dynamo(gsi(name = "gsi11"), gsi(name = "gsi12"), gsi(name = "gsi13"), gsi(name = "gsi14"), gsi(name = "gsi15"))]
#[dynamo(gsi(name = "gsi16"), gsi(name = "gsi17"), gsi(name = "gsi18"), gsi(name = "gsi19"), gsi(name = "gsi20"))]
#[dynamo(gsi(name = "gsi21"))]
#[dynamo(lsi(name = "lsi1"), lsi(name = "lsi2"), lsi(name = "lsi3"), lsi(name = "lsi4"), lsi(name = "lsi5"))]
#[dynamo(lsi(name = "lsi6"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
}

fn main() {}
