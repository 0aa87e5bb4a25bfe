//! Writes, and what each guarantees.

mod batches;
mod indexes;
mod legacy;
mod merges;
mod observing;
mod older_items;
mod puts;
mod retries;
mod transactions;
mod ttl;
mod unique;
mod updates;
mod versions;

use std::future::poll_fn;
use std::ops::Deref;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_smithy_async::time::StaticTimeSource;
use dynamo_entity::Retries;
use dynamo_entity::prelude::*;
use dynamo_entity::testing::{self, Fault, Faults, TestTable};
use serde::{Deserialize, Serialize};

/// A fresh table. It dereferences to a handle whose requests are logged and can meet faults.
struct Rig<T: DynamoTable> {
    direct: TestTable<T>,
    faults: Faults,
    watched: Table<T>,
}

impl<T: DynamoTable> Rig<T> {
    async fn new() -> Self {
        let direct = testing::table::<T>().await.unwrap();
        let faults = Faults::seeded(4);
        let retries = Retries { longest_wait: Duration::from_millis(20), attempts: 100, ..Retries::default() };
        Self { watched: direct.with_faults(&faults).with_retries(retries), direct, faults }
    }

    /// Awaits a request, which must succeed, and returns the operations that it sent.
    async fn operations<R>(&self, request: impl Future<Output = dynamo_entity::Result<R>>) -> Vec<String> {
        self.faults.record();
        request.await.unwrap();
        self.faults.operations()
    }

    /// Runs `slow` until it is about to send `operation`, then all of `meanwhile`, then the rest of `slow`.
    async fn overtaken<R, M>(
        &self,
        operation: &str,
        slow: impl Future<Output = R>,
        meanwhile: impl Future<Output = dynamo_entity::Result<M>>,
    ) -> R {
        let mut slow = pin!(slow);
        self.run_until(operation, slow.as_mut()).await;
        meanwhile.await.unwrap();
        slow.await
    }

    /// Polls a request until it is about to send its next `operation`. It stays there until it is polled again.
    async fn run_until(&self, operation: &str, mut request: Pin<&mut impl Future>) {
        let before = self.faults.next_on(operation, Fault::Delay).count(Fault::Delay);
        poll_fn(|context| {
            assert!(request.as_mut().poll(context).is_pending(), "the request ended with no {operation}");
            if self.faults.count(Fault::Delay) > before { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    /// A handle whose clock stands at these epoch seconds.
    fn at(&self, seconds: u64) -> Table<T> {
        let config = self.direct.server().config().time_source(StaticTimeSource::from_secs(seconds));
        Table::new(Client::from_conf(config.build()), self.direct.name())
    }

    /// A handle that gives up after three attempts.
    fn impatient(&self) -> Table<T> {
        self.with_retries(Retries { attempts: 3, first_wait: Duration::ZERO, ..Retries::default() })
    }
}

impl<T: DynamoTable> Deref for Rig<T> {
    type Target = Table<T>;

    fn deref(&self) -> &Table<T> {
        &self.watched
    }
}

#[derive(Debug, PartialEq, DynamoTable)]
enum Site {
    Page(Page),
    Draft(Draft),
}

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "PAGE#<id>", sk = "PAGE")]
struct Page {
    id: u32,
    text: String,
    views: u32,
}

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Site, pk = "DRAFT#<id>", sk = "DRAFT")]
struct Draft {
    id: u32,
    text: String,
    #[dynamo(version)]
    version: u8,
}

fn page(id: u32, text: &str) -> Page {
    Page { id, text: text.into(), views: 0 }
}

fn draft(id: u32, text: &str, version: u8) -> Draft {
    Draft { id, text: text.into(), version }
}

impl Rig<Site> {
    /// A table with page 1 and draft 1, whose text is `old`. The draft is at version 1.
    async fn stocked() -> Self {
        let site = Self::new().await;
        Batch::write([page(1, "old").create()]).with(draft(1, "old", 0).create()).send(&site.direct).await.unwrap();
        site
    }

    async fn page(&self, id: u32) -> Option<Page> {
        Page::get(id).consistent().send(&self.direct).await.unwrap()
    }

    async fn draft(&self, id: u32) -> Option<Draft> {
        Draft::get(id).consistent().send(&self.direct).await.unwrap()
    }
}
