//~ `DynamoEntity` cannot be generic
//~ `DynamoEntity` cannot be generic
//~ `DynamoDocument` cannot be generic
//~ `DynamoTable` cannot be generic

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Typed<T> {
    id: T,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<id>")]
struct Borrowed<'a> {
    id: &'a str,
}

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Wrapper<T> {
    value: T,
}

#[derive(DynamoTable)]
enum Shop<T> {
    One(T),
}

fn main() {}
