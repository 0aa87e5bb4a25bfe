//~ may lack this member
//~ in the collection twice
//~ needs a member

use designs::{Customer, Order};
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
struct Basket {
    customer: Customer,
    orders: Vec<Order>,
    last: Option<Order>,
}

#[derive(DynamoCollection)]
struct Empty {}

fn main() {}
