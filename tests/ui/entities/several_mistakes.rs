//~ did you mean `id`?
//~ did you mean `lower`?
//~ did you mean `index`?
//~ did you mean `version`?

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORDER#<di>", sk = "<email:lwer>")]
#[dynamo(indx(by_email, pk = "<email>"))]
struct Order {
    id: String,
    email: String,
    #[dynamo(verison)]
    version: u64,
}

fn main() {
    let _ = Order::by_email("ann@example.com");
    let _ = Order::delete("o1", "ann@example.com").if_version(1);
}
