//~ cannot test a field in a chunk

use designs::Customer;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Customer::scan().filter(|c| c.stats.views.gt(1));
}
