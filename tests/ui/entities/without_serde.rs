//~ Serialize
//~ Deserialize

use dynamo_entity::prelude::*;

#[derive(DynamoEntity)]
#[dynamo(pk = "ORDER#<id>")]
struct Order {
    id: String,
}

fn main() {}
