//~ `:lower` is for text
//~ a width is for integers
//~ `:ms` is for types
//~ `:plain` is for text and integers
//~ `:s` is for types

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<n:lower>", sk = "<id:010>")]
#[dynamo(index(by_day, pk = "<day:ms>", sk = "<paid:plain>"))]
#[dynamo(index(by_note, pk = "<id:s>"))]
struct Order {
    n: u32,
    id: String,
    day: jiff::civil::Date,
    paid: bool,
}

fn main() {}
