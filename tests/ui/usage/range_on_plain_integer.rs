//~ a range cannot select by this `u32`

use designs::Order;

fn main() {
    let _ = Order::query("ann").year_eq(2026).number_in(1..=9);
}
