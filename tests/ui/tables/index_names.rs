//~ refuses the index name "g1"
//~ refuses the index name "by status"
//~ two indexes named
//~ needs a name

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "g1"), gsi(name = "by status"))]
#[dynamo(gsi(name = "gsi1"), gsi(name = "gsi1"))]
#[dynamo(gsi(partition_key = "g"))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
}

fn main() {}
