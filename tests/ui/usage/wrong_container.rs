//~ is not a list
//~ is not a set
//~ is not a map
//~ `contains` takes
//~ `size` takes

use designs::Order;

fn main() {
    let _ = Order::update("ann", 2026, 1).append(|o| o.address, ["a"]);
    let _ = Order::update("ann", 2026, 1).add_members(|o| o.tags, ["a"]);
    let _ = Order::update("ann", 2026, 1).when(|o| o.tags.key("a").exists());
    let _ = Order::update("ann", 2026, 1).when(|o| o.total.contains(1));
    let _ = Order::update("ann", 2026, 1).when(|o| o.total.size().eq(1));
}
