//~ a range cannot select by this

use designs::{Order, Status};

fn main() {
    let _ = Order::by_status("ann").status_in(Status::Open..);
}
