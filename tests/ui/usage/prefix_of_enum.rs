//~ cannot start with

use designs::Order;

fn main() {
    let _ = Order::by_status("ann").status_starts_with("O");
}
