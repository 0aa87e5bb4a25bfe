//~ needs a struct of one field
//~ holds data
//~ does not tell `Closed`
//~ cannot be a part of a key

use dynamo_entity::prelude::*;

#[derive(KeyPart)]
struct Point(u32, u32);

#[derive(KeyPart)]
enum Status {
    Open,
    Held(String),
    #[serde(rename = "Open")]
    Closed,
}

#[derive(KeyPart)]
struct Tags(Vec<String>);

fn main() {}
