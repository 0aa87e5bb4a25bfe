//~ `pk` takes a string
//~ `index` takes a list
//~ `gsi_quota` takes a number
//~ `partition_key` takes an attribute
//~ `project` takes `keys`
//~ `key_only` takes no value
//~ `returns` takes a name

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = id, index = "gsi1", gsi_quota = "many")]
#[dynamo(partition_key = 5, gsi(name = "gsi1", project = some))]
#[dynamo(index(all, pk = "ALL", returns = 1))]
struct Order {
    #[dynamo(key_only = true)]
    id: String,
}

fn main() {}
