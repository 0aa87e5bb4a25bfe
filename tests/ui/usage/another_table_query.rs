//~ Table<Session>

use designs::{Order, Session};
use dynamo_entity::prelude::*;

async fn misuse(sessions: &Table<Session>) {
    let _ = Order::query("ann").all(sessions).await;
}

fn main() {}
