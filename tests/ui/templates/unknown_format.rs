//~ did you mean `lower`?
//~ `:hex` is not a format
//~ a width starts with a zero
//~ no integer fits

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<id:lowr>", sk = "<a:hex>#<b:6>#<c:099>")]
struct Order {
    id: String,
    a: u32,
    b: u32,
    c: u32,
}

fn main() {}
