//~ belongs to a sparse index

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

// A task that has an owner and no rank is outside the index, so nothing would hold its owner.
#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id>", index(by_owner, pk = "OWNER#<owner>", sk = "<rank:02>"))]
struct Task {
    id: String,
    #[dynamo(key_only)]
    owner: Option<String>,
    rank: Option<u8>,
}

fn main() {}
