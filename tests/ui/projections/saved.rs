//~ a projection cannot be saved

use designs::Total;
use dynamo_entity::prelude::*;

fn main() {
    let _ = Total { total: 5 }.upsert();
}
