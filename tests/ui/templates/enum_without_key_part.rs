//~ add `#[derive(KeyPart)]`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
enum Status {
    Open,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "STATUS#<status>")]
struct Order {
    status: Status,
}

fn main() {
    let _ = Order::get(Status::Open);
}
