//~ this belongs to the table

use designs::{Product, Session};
use dynamo_entity::prelude::*;

fn main() {
    let _ = Batch::write([Product::delete("p1")]).with(Session::delete("s1"));
}
