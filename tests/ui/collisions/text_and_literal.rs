//~ sk = "PROFILE"

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(DynamoTable)]
enum Shop {
    Note(Note),
    Profile(Profile),
    Settings(Settings),
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "<id>")]
struct Note {
    customer: String,
    id: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "PROFILE")]
struct Profile {
    customer: String,
}

#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "SETTINGS")]
struct Settings {
    customer: String,
}

fn main() {}
