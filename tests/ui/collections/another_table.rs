//~ this belongs to the table

use designs::{Order, Session};
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
struct Basket {
    orders: Vec<Order>,
    sessions: Vec<Session>,
}

fn main() {}
