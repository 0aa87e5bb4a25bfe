//~ did you mean "gsi1"?

use designs::{Customer, Order};
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
#[dynamo(on = "gsi")]
struct Basket {
    orders: Vec<Order>,
    customer: Option<Customer>,
}

fn main() {}
