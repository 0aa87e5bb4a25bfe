//~ a tuple of at most 12

use designs::{Product, Shop};
use dynamo_entity::prelude::*;

fn main() {
    let get = || Product::get("p1");
    let read = Transaction::<Shop>::read().with(get()).with(get()).with(get()).with(get()).with(get()).with(get());
    let _ = read.with(get()).with(get()).with(get()).with(get()).with(get()).with(get()).with(get());
}
