//~ at most 100 projected

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi2", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi3", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi4", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi5", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi6", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi7", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
#[dynamo(gsi(name = "gsi8", project("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m")))]
enum Shop {
    Order(Order),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ORDER#<id>", sk = "ORDER")]
struct Order {
    id: String,
}

fn main() {}
