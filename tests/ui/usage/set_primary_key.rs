//~ an update cannot change

use designs::Order;

fn main() {
    let _ = Order::update("ann", 2026, 1).set(|o| o.year, 2027);
}
