//~ pk = "TOTAL"

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
#[dynamo(partition_key = "pk")]
enum Shop {
    Counter(Counter),
    Total(Total),
}

#[derive(KeyPart, Serialize, Deserialize)]
enum Kind {
    Daily,
    #[serde(rename = "TOTAL")]
    Total,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "<kind>")]
struct Counter {
    kind: Kind,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "TOTAL")]
struct Total {
    sum: u64,
}

fn main() {}
