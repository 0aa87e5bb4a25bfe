//~ its stored form does not sort by value

use designs::{Order, Status};
use dynamo_entity::prelude::*;

fn main() {
    let _ = Order::query("ann").filter(|o| o.status.lt(Status::Shipped));
}
