//~ write `<until:s>`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
#[dynamo(index(expiring, pk = "ALL", sk = "<until>"))]
struct Order {
    id: String,
    #[dynamo(ttl)]
    until: jiff::Timestamp,
}

fn main() {}
