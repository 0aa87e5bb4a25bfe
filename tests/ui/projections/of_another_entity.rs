//~ Product

use designs::{Product, Total};

fn main() {
    let _ = Product::get("p1").select::<Total>();
}
