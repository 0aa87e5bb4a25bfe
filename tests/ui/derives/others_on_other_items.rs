//~ `DynamoTable` needs an enum
//~ `DynamoDocument` needs a struct
//~ `DynamoProjection` needs a struct
//~ `DynamoCollection` needs a struct

use dynamo_entity::prelude::*;

#[derive(DynamoTable)]
struct Shop;

#[derive(DynamoDocument)]
enum Stats {}

#[derive(DynamoProjection)]
#[dynamo(of = designs::Order)]
struct Summary(u64);

#[derive(DynamoCollection)]
union Account {
    bits: u32,
}

fn main() {}
