//~ is not an entity
//~ is not an entity
//~ is not a document

use designs::Status;
use dynamo_entity::prelude::*;

#[derive(DynamoProjection)]
#[dynamo(of = Status)]
struct Summary {
    total: u64,
}

fn main() {}
