//~ so the key would overwrite it
//~ would show up in that index
//~ the expiry time would overwrite it
//~ the constant would overwrite it
//~ reserved for the chunk's stamp
//~ hold the stamps

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>", sk = "ORDER", gsi(name = "gsi1"), constant(kind = "order"))]
struct Order {
    id: String,
    #[dynamo(ttl)]
    until: u64,
    #[dynamo(chunk("A", value))]
    sk: u8,
    #[dynamo(chunk("B", value))]
    gsi1_pk: u8,
    #[dynamo(chunk = "C")]
    lease: Lease,
    #[dynamo(chunk("D", value))]
    kind: u8,
    #[dynamo(chunk("E", value))]
    _stamp: u8,
    _stamps: u8,
}

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Lease {
    until: u64,
}

fn main() {}
