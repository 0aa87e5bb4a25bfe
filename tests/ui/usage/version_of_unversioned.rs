//~ no version to check

use designs::Order;

fn main() {
    let _ = Order::update("ann", 2026, 1).if_version(1);
}
