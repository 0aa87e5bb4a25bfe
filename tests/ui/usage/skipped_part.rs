//~ not the next part

use designs::Order;

fn main() {
    let _ = Order::query("ann").number_eq(1);
}
