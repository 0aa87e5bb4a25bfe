//~ cannot test a key attribute

use designs::Order;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Order::by_total().filter(|o| o.total.gt(100));
}
