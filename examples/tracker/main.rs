//! A multi-tenant issue tracker on axum. It serves on a loopback port, calls itself over HTTP and checks the answers.
//!
//! `cargo run --example tracker`

mod api;
mod design;

use std::net::SocketAddr;

use dynamo_entity::prelude::*;
use dynamo_entity::testing;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::design::{Event, Tracker};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PROJECT: &str = "/acme/projects/web";

#[tokio::main]
async fn main() -> Result {
    let table = testing::table::<Tracker>().await?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let client = Client(listener.local_addr()?);
    // A real service would load 32 random bytes from its store of secrets.
    let cursor_key = [7; 32];
    tokio::spawn(axum::serve(listener, api::router(table.with_cursor_keys([cursor_key]))).into_future());

    println!("An email is unique within a tenant, in any case");
    client.call("POST /acme/users", json!({ "email": "Ann@example.com" }), 200).await?;
    client.call("POST /acme/users", json!({ "email": "ANN@example.com" }), 409).await?;
    client.call("POST /globex/users", json!({ "email": "ann@example.com" }), 200).await?;

    println!("\nEach project numbers its own issues");
    for (project, count) in [(PROJECT, 4), ("/globex/projects/web", 1)] {
        client.call(&format!("POST {project}"), Value::Null, 200).await?;
        for number in 1..=count {
            assert_eq!(client.call(&format!("POST {project}/issues"), json!({ "title": "New" }), 200).await?, number);
        }
    }

    println!("\nOf two edits to one version, the second is refused");
    let edit = format!("PATCH {PROJECT}/issues/2");
    client.call(&edit, json!({ "version": 1, "status": "closed" }), 200).await?;
    client.call(&edit, json!({ "version": 1, "title": "Late" }), 409).await?;
    let issue = client.get(&format!("{PROJECT}/issues/2")).await?;
    assert_eq!(json!([issue["title"], issue["status"], issue["version"]]), json!(["New", "closed", 2]));

    println!("\nOpen bugs, newest first, one to a page");
    for number in 1..=3 {
        client.call(&format!("POST {PROJECT}/issues/{number}/labels"), json!("bug"), 200).await?;
    }
    let search = format!("{PROJECT}/issues?status=open&label=bug&size=1");
    let first = client.get(&search).await?;
    let cursor = first["next"].as_str().ok_or("the first page has no cursor")?;
    let second = client.get(&format!("{search}&after={cursor}")).await?;
    assert_eq!(column(&first["items"], "number"), json!([3]));
    assert_eq!((column(&second["items"], "number"), &second["next"]), (json!([1]), &Value::Null));
    client.call(&format!("GET /globex/projects/web/issues?size=1&after={cursor}"), Value::Null, 400).await?;

    println!("\nThe board has the open issues, by score");
    for (number, points) in [(1, 9), (2, 50), (3, -2), (4, 10)] {
        client.call(&format!("POST {PROJECT}/issues/{number}/votes"), json!(points), 200).await?;
    }
    assert_eq!(column(&client.get(&format!("{PROJECT}/board")).await?, "number"), json!([4, 1, 3]));

    println!("\nThe audit log has one tenant's events, but not the refused edit or what has expired");
    Event { expires: Timestamp::now(), ..Event::new("acme", "expired".into()) }.create().send(&table).await?;
    assert_eq!(
        column(&client.get("/acme/audit").await?, "text"),
        json!(["edited web-2", "opened web-4", "opened web-3", "opened web-2", "opened web-1"])
    );
    Ok(())
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().into_iter().flatten().map(|row| row[name].clone()).collect()
}

/// As much of HTTP as these calls need.
struct Client(SocketAddr);

impl Client {
    async fn get(&self, path: &str) -> Result<Value> {
        self.call(&format!("GET {path}"), Value::Null, 200).await
    }

    /// Sends a method and a path with a body, checks the reply's status and returns its body.
    async fn call(&self, request: &str, body: Value, expected: u16) -> Result<Value> {
        let body = body.to_string();
        let headers = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        let mut stream = TcpStream::connect(self.0).await?;
        stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).await?;

        let mut reply = String::new();
        stream.read_to_string(&mut reply).await?;
        let (head, body) = reply.split_once("\r\n\r\n").ok_or("the reply is cut short")?;
        let status: u16 = head.split(' ').nth(1).ok_or("the reply has no status")?.parse()?;
        println!("  {request} => {status}");
        assert_eq!(status, expected, "{body}");
        Ok(if body.is_empty() { Value::Null } else { serde_json::from_str(body)? })
    }
}
