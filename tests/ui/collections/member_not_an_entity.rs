//~ is not an entity
//~ is not an entity
//~ is not a projection
//~ is not a projection

use designs::Order;
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
struct Basket {
    orders: Vec<Order>,
    notes: Vec<String>,
}

fn main() {}
