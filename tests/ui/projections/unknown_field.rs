//~ `totl`

use designs::Order;
use dynamo_entity::prelude::*;

#[derive(DynamoProjection)]
#[dynamo(of = Order)]
struct Summary {
    totl: u64,
}

fn main() {}
