//~ DynamoDB cannot add to

use designs::Order;

fn main() {
    let _ = Order::update("ann", 2026, 1).add(|o| o.address, 1);
}
