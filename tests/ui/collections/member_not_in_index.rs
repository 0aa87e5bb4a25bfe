//~ would always be empty

use designs::{Customer, Order};
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
#[dynamo(on = "gsi1")]
struct Basket {
    orders: Vec<Order>,
    customer: Option<Customer>,
}

fn main() {}
