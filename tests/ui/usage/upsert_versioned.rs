//~ cannot be upserted

use designs::Customer;
use dynamo_entity::prelude::*;

fn misuse(customer: &Customer) {
    let _ = customer.upsert();
}

fn main() {}
