//~ shadows(Order)

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Line(Line),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<id>")]
struct Order {
    customer: String,
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<id>#LINE#<n:03>")]
struct Line {
    customer: String,
    id: String,
    n: u16,
}

fn main() {}
