//~ cannot be read consistently

use designs::Order;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Order::by_status("ann").consistent();
}
