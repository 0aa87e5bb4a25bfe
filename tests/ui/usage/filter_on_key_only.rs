//~ cannot test a `key_only` field

use designs::Customer;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Customer::scan().filter(|c| c.id.eq("ann"));
}
