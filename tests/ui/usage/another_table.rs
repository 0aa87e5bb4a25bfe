//~ Table<Session>

use designs::{Product, Session};
use dynamo_entity::prelude::*;

async fn misuse(sessions: &Table<Session>) {
    let _ = Product::get("p1").send(sessions).await;
}

fn main() {}
