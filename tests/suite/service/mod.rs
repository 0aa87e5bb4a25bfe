//! What the real service does and local servers do not, and what a broken server may do. The servers here are scripts.

mod limits;
mod responses;
mod secrets;
mod tables;
mod throttling;
mod tokens;
mod transactions;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::http::{HttpRequest, HttpResponse};
use aws_sdk_dynamodb::config::retry::{RetryConfig, RetryPartition};
use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn};
use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::time::Instant;

use crate::canned::Canned;

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "NOTE#<id>", sk = "NOTE")]
struct Note {
    id: u32,
    text: String,
    views: u32,
}

fn note(id: u32) -> Note {
    Note { id, text: "hello".into(), views: 0 }
}

/// A note's item, as the service sends it.
fn stored(id: u32) -> Json {
    json!(serde_dynamo::Item::from(note(id).to_item().unwrap()))
}

/// A request that a script has received.
#[derive(Clone, Debug)]
struct Request {
    operation: String,
    body: Json,
    at: Instant,
}

/// A server whose responses a function writes. Each takes a few milliseconds to arrive.
#[derive(Clone)]
struct Script(Arc<Mutex<ScriptState>>);

struct ScriptState {
    respond: Box<dyn FnMut(&Request) -> HttpResponse + Send>,
    requests: Vec<Request>,
}

impl Script {
    const LATENCY: Duration = Duration::from_millis(5);

    fn new(respond: impl FnMut(&Request) -> HttpResponse + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(ScriptState { respond: Box::new(respond), requests: Vec::new() })))
    }

    /// A handle whose client has the SDK's standard retries, and a quota of its own for them.
    fn table<T: DynamoTable>(&self) -> Table<T> {
        self.table_with(RetryConfig::standard())
    }

    fn table_with<T: DynamoTable>(&self, retries: RetryConfig) -> Table<T> {
        let connector = SharedHttpConnector::new(self.clone());
        let config = Canned::default().config().http_client(http_client_fn(move |_, _| connector.clone()));
        let config = config.retry_config(retries).retry_partition(RetryPartition::custom("script").build());
        Table::new(Client::from_conf(config.build()), "notes")
    }

    fn requests(&self) -> Vec<Request> {
        self.0.lock().unwrap().requests.clone()
    }

    fn count(&self) -> usize {
        self.0.lock().unwrap().requests.len()
    }
}

impl HttpConnector for Script {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        assert_eq!(request.headers().get("accept-encoding"), Some("identity"));
        let operation = request.headers().get("x-amz-target").unwrap().rsplit('.').next().unwrap().to_owned();
        let body = serde_json::from_slice(request.body().bytes().unwrap()).unwrap();
        let request = Request { operation, body, at: Instant::now() };
        let mut state = self.0.lock().unwrap();
        let response = (state.respond)(&request);
        state.requests.push(request);
        HttpConnectorFuture::new(async move {
            tokio::time::sleep(Self::LATENCY).await;
            Ok(response)
        })
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Script")
    }
}

fn response(status: u16, body: &Json) -> HttpResponse {
    let body = body.to_string();
    let checksum = crc32fast::hash(body.as_bytes());
    let mut response = HttpResponse::new(status.try_into().unwrap(), body.into());
    response.headers_mut().insert("x-amz-crc32", checksum.to_string());
    response
}

fn success(body: &Json) -> HttpResponse {
    response(200, body)
}

fn refusal(code: &str) -> HttpResponse {
    refusal_with(code, json!({}))
}

fn refusal_with(code: &str, mut members: Json) -> HttpResponse {
    members["__type"] = format!("com.amazonaws.dynamodb.v20120810#{code}").into();
    response(400, &members)
}

fn key_schema(partition: &str, sort: &str) -> Json {
    json!([{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}])
}

/// The response to `DescribeTable`, for a table that has the index `by_text` with this projection.
fn description(status: &str, projection: &Json) -> HttpResponse {
    let attributes =
        ["pk", "sk", "by_text_pk", "by_text_sk"].map(|name| json!({"AttributeName": name, "AttributeType": "S"}));
    let keys = key_schema("by_text_pk", "by_text_sk");
    success(&json!({"Table": {
        "TableStatus": status,
        "KeySchema": key_schema("pk", "sk"),
        "AttributeDefinitions": attributes,
        "GlobalSecondaryIndexes":
            [{"IndexName": "by_text", "IndexStatus": "ACTIVE", "KeySchema": keys, "Projection": projection}],
    }}))
}
