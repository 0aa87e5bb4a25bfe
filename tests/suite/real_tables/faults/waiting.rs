//! A get that shares a request or needs several items waits out throttling, and outlives the gets that give up.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::http::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn};
use dynamo_entity::ErrorKind::Throttled;
use dynamo_entity::prelude::*;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::time::timeout;

use crate::canned::Canned;
use crate::support::refused;

#[derive(DynamoTable)]
enum Library {
    Book(Book),
    Loan(Loan),
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Library, pk = "<id:plain>", sk = "BOOK")]
struct Book {
    id: u32,
    #[dynamo(chunk("TEXT", value))]
    text: Option<String>,
}

/// It sorts between a book and its text, so a book is read with a batch and not with a query.
#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Library, pk = "<id:plain>", sk = "LOAN")]
struct Loan {
    id: u32,
}

/// A server on which every key has an item. Each response takes a second on the paused clock.
#[derive(Clone, Debug)]
struct Server {
    /// How many keys each request is served. The last number stands for all further requests.
    capacities: Arc<Mutex<Vec<usize>>>,
    /// Each request that is in flight holds a weak reference to this.
    in_flight: Arc<()>,
}

impl Server {
    fn serving(capacities: &[usize]) -> (Self, Table<Library>) {
        let server = Self { capacities: Arc::new(Mutex::new(capacities.to_vec())), in_flight: Arc::default() };
        let connector = SharedHttpConnector::new(server.clone());
        let config = Canned::default().config().http_client(http_client_fn(move |_, _| connector.clone()));
        (server, Table::new(Client::from_conf(config.build()), "library"))
    }

    fn requests_in_flight(&self) -> usize {
        Arc::weak_count(&self.in_flight)
    }

    fn respond(&self, request: &Json) -> (u16, Json) {
        let mut capacities = self.capacities.lock().unwrap();
        let capacity = if capacities.len() > 1 { capacities.remove(0) } else { capacities[0] };
        if capacity == 0 {
            return (400, json!({"__type": "com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException"}));
        }
        let item = |key: &Json| match key["sk"]["S"].as_str() {
            Some("TEXT") => json!({"pk": key["pk"], "sk": key["sk"], "text": {"S": "once"}}),
            _ => key.clone(),
        };
        let Some(keys) = request["RequestItems"]["library"]["Keys"].as_array() else {
            return (200, json!({"Item": item(&request["Key"])}));
        };
        let (served, left) = keys.split_at(capacity.min(keys.len()));
        let items: Vec<_> = served.iter().map(item).collect();
        (200, json!({"Responses": {"library": items}, "UnprocessedKeys": {"library": {"Keys": left}}}))
    }
}

impl HttpConnector for Server {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let (status, body) = self.respond(&serde_json::from_slice(request.body().bytes().unwrap()).unwrap());
        let in_flight = Arc::downgrade(&self.in_flight);
        HttpConnectorFuture::new(async move {
            tokio::time::sleep(Duration::from_secs(1)).await;
            drop(in_flight);
            Ok(HttpResponse::new(status.try_into().unwrap(), body.to_string().into()))
        })
    }
}

const IMPATIENT: Duration = Duration::from_millis(100);

#[tokio::test(start_paused = true)]
async fn a_get_of_several_items_waits_for_a_remainder_that_is_throttled() {
    let (_, library) = Server::serving(&[1, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(Book::get(1).send(&library).await.unwrap(), Some(Book { id: 1, text: Some("once".into()) }));
}

#[tokio::test(start_paused = true)]
async fn coalesced_gets_wait_for_a_remainder_that_is_throttled() {
    let library = Server::serving(&[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 9]).1.coalescing();
    for (id, loan) in (0..).zip(join_all((0..5).map(|id| Loan::get(id).send(&library))).await) {
        assert_eq!(loan.unwrap(), Some(Loan { id }));
    }
}

#[tokio::test(start_paused = true)]
async fn a_remainder_that_is_never_served_ends_the_get_as_throttled() {
    let (_, library) = Server::serving(&[1, 0]);
    refused(Book::get(1).send(&library).await, Throttled, &["BatchGetItem"]);
}

#[tokio::test(start_paused = true)]
async fn a_coalesced_get_is_answered_after_the_others_of_its_request_time_out() {
    let library = Server::serving(&[100]).1.coalescing();
    let impatient = join_all((0..50).map(|id| timeout(IMPATIENT, Loan::get(id).send(&library))));
    let (impatient, patient) = tokio::join!(impatient, Loan::get(7).send(&library));
    assert!(impatient.iter().all(Result::is_err));
    assert_eq!(patient.unwrap(), Some(Loan { id: 7 }));
}

#[tokio::test(start_paused = true)]
async fn coalesced_gets_that_all_time_out_leave_no_request_in_flight() {
    let (server, library) = Server::serving(&[100]);
    let library = library.coalescing();
    let gets = join_all((0..200).map(|id| timeout(IMPATIENT, Loan::get(id).send(&library))));
    let (gets, in_flight) = tokio::join!(gets, async {
        tokio::time::sleep(IMPATIENT / 2).await;
        server.requests_in_flight()
    });
    assert!(gets.iter().all(Result::is_err) && in_flight >= 2, "{in_flight}");
    tokio::time::sleep(IMPATIENT).await;
    assert_eq!(server.requests_in_flight(), 0);
    assert_eq!(Loan::get(7).send(&library).await.unwrap(), Some(Loan { id: 7 }));
}
