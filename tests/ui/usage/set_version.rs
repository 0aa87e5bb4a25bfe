//~ an update cannot change

use designs::Customer;

fn main() {
    let _ = Customer::update("ann").set(|c| c.version, 2);
}
