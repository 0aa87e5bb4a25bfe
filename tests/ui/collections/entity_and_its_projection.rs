//~ has two fields for `Order`

use designs::{Order, Total};
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
struct Basket {
    orders: Vec<Order>,
    totals: Vec<Total>,
}

fn main() {}
