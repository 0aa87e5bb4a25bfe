//~ no order to reverse

use designs::Shop;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Shop::scan().descending();
}
