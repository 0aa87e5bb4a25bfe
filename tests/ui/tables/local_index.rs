//~ has the table's partition key
//~ no sort key cannot have a local index

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(lsi(name = "lsi1", partition_key = "other"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", lsi(name = "lsi1"))]
struct Simple {
    id: String,
}

fn main() {}
