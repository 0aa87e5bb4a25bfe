//~ would overwrite it in lower case
//~ must stay in epoch seconds
//~ written as NULL

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = "id", pk = "<id:lower>")]
struct Order {
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", gsi(name = "expiry", partition_key = number("until")))]
#[dynamo(index(expiry, pk = "<until>"))]
struct Lease {
    id: String,
    #[dynamo(ttl)]
    until: u64,
}

fn nobody() -> Option<String> {
    Some("nobody".into())
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", gsi(name = "owners", partition_key = "owner"))]
#[dynamo(index(owners, pk = "<owner>"))]
struct Task {
    id: String,
    #[serde(default = "nobody")]
    owner: Option<String>,
}

fn main() {}
