//~ expected `u16`
//~ expected a range
//~ or a field of that type

use designs::Order;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Order::get("ann", "2026", 1);
    let _ = Order::query("ann").year_in(2026_u16);
    let _ = Order::query("ann").filter(|o| o.total.eq("many"));
}
