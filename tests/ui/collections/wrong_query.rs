//~ is not a member
//~ not of the table or index
//~ takes no selection

use designs::{Account, Order, Product};
use dynamo_entity::prelude::*;

fn main() {
    let _ = Account::of(Product::query("p1"));
    let _ = Account::of(Order::by_status("ann"));
    let _ = Account::of(Order::query("ann").year_eq(2026));
}
