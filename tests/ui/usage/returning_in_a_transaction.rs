//~ cannot go into a batch or a transaction

use designs::{Product, Shop};
use dynamo_entity::prelude::*;

fn main() {
    let _ = Transaction::<Shop>::new().with(Product::delete("p1").returning_old());
}
