//~ a closure whose parameters name fields
//~ did you mean `open`?
//~ each parameter of `when`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
#[dynamo(index(one, pk = "A", when = "open"))]
#[dynamo(index(two, pk = "B", when = |opn| *opn))]
#[dynamo(index(three, pk = "C", when = |_| true))]
struct Order {
    id: String,
    open: bool,
}

fn main() {}
