//~ shadow each other

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Order(Order),
    Line(Line),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<id>", shadows(Line))]
struct Order {
    customer: String,
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<id>#LINE#<n:03>", shadows(Order))]
struct Line {
    customer: String,
    id: String,
    n: u16,
}

fn main() {}
