//~ neither the primary key nor an index
//~ lower-cased or cut short
//~ belongs to a sparse index

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<email:lower>")]
#[dynamo(index(by_team, pk = "<team>", when = |open| *open))]
struct Order {
    #[dynamo(key_only)]
    note: String,
    #[dynamo(key_only)]
    email: String,
    #[dynamo(key_only)]
    team: String,
    open: bool,
}

fn main() {}
