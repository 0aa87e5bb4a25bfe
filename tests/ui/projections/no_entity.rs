//~ names the entity that it is of

use dynamo_entity::prelude::*;

#[derive(DynamoProjection)]
struct Summary {
    total: u64,
}

fn main() {}
