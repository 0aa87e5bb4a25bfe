//~ the unique marker of `Admin::by_email`

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    User(User),
    Admin(Admin),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "USER#<id>", sk = "PROFILE", unique(by_email, key = "EMAIL#<email>"))]
struct User {
    id: String,
    email: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "ADMIN#<id>", sk = "PROFILE", unique(by_email, key = "EMAIL#<email>"))]
struct Admin {
    id: String,
    email: String,
}

fn main() {}
