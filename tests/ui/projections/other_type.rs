//~ in the entity, not

use designs::Order;
use dynamo_entity::prelude::*;

#[derive(DynamoProjection)]
#[dynamo(of = Order)]
struct Summary {
    total: u32,
}

fn main() {}
