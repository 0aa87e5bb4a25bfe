//~ would never find both

use designs::{Order, Product};
use dynamo_entity::prelude::*;

#[derive(DynamoCollection)]
struct Basket {
    orders: Vec<Order>,
    products: Vec<Product>,
}

fn main() {}
