//~ cannot be removed

use designs::Order;

fn main() {
    let _ = Order::update("ann", 2026, 1).remove(|o| o.address);
}
