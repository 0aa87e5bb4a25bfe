//! A table that lasts for one test.

use std::ops::Deref;
use std::time::Duration;
use std::{fmt, thread};

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::retry::{RetryConfig, RetryPartition, TokenBucket};
use aws_sdk_dynamodb::operation::delete_table::DeleteTableError;
use aws_smithy_runtime_api::box_error::BoxError;

use super::server::plain_http;
use super::{Faults, Server};
use crate::requests::random;
use crate::{DynamoTable, Result, Table};

/// How long a drop waits for a server that does not answer.
const DELETE_TIMEOUT: Duration = Duration::from_secs(10);

/// Creates an empty table for `T` on a [`Server`] started for it.
///
/// Tables that share a transaction must share a server: create those with [`Server::table`].
pub async fn table<T: DynamoTable>() -> Result<TestTable<T>> {
    Server::start().await?.table().await
}

/// A fresh table. It dereferences to [`Table`], so requests take it as it is and `clone` gives a `Table`.
///
/// On the server that `DYNAMO_ENDPOINT` names, dropping it deletes the table, so keep it while its clones are in use.
#[must_use = "on a shared server, dropping it deletes the table"]
pub struct TestTable<T: DynamoTable> {
    table: Table<T>,
    server: Server,
}

impl<T: DynamoTable> TestTable<T> {
    pub(super) async fn create(server: Server) -> Result<Self> {
        // Connections die with the runtime that opened them, so tests that share a server must not share a pool.
        let client = Client::from_conf(server.config().build());
        // The guard comes first, so that a creation which fails halfway or is cancelled leaves nothing behind.
        let fresh = Self { table: Table::new(client, unique_name(T::TABLE.name)), server };
        fresh.table.create_table().await?;
        Ok(fresh)
    }

    /// The server that holds this table.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// A second handle to this table, whose requests pass through `faults`.
    ///
    /// Its SDK client makes up to four attempts, a few milliseconds apart, and has no retry quota to run out of.
    pub fn with_faults(&self, faults: &Faults) -> Table<T> {
        // Only the cap shortens every wait: the initial backoff governs throttling alone.
        let retries = RetryConfig::standard().with_max_attempts(4).with_max_backoff(Duration::from_millis(2));
        let quota = RetryPartition::custom("faults").token_bucket(TokenBucket::unlimited()).build();
        let config =
            self.server.config().http_client(faults.wrap(plain_http())).retry_config(retries).retry_partition(quota);
        Table::new(Client::from_conf(config.build()), self.table.name())
    }
}

impl<T: DynamoTable> Deref for TestTable<T> {
    type Target = Table<T>;

    fn deref(&self) -> &Table<T> {
        &self.table
    }
}

impl<T: DynamoTable> Drop for TestTable<T> {
    fn drop(&mut self) {
        if self.server.is_embedded() {
            return;
        }
        let server = &self.server;
        let name = self.table.name();
        // The test's runtime may be ending, and cannot be driven from here, so the request gets a thread of its own.
        let deleted = thread::scope(|scope| {
            let deleting = thread::Builder::new().spawn_scoped(scope, || delete(server, name))?;
            deleting.join().map_err(|_| "the thread panicked")?
        });
        if let Err(error) = deleted {
            tracing::warn!(table = name, error, "a test table was not deleted");
        }
    }
}

impl<T: DynamoTable> fmt::Debug for TestTable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestTable")
            .field("name", &self.table.name())
            .field("endpoint", &self.server.endpoint())
            .finish()
    }
}

fn delete(server: &Server, name: &str) -> std::result::Result<(), BoxError> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let request = Client::from_conf(server.config().build()).delete_table().table_name(name).send();
        match tokio::time::timeout(DELETE_TIMEOUT, request).await? {
            Err(error) if !error.as_service_error().is_some_and(DeleteTableError::is_resource_not_found_exception) => {
                Err(error.into())
            }
            _ => Ok(()),
        }
    })
}

/// A legal table name that recalls the type's.
fn unique_name(type_name: &str) -> String {
    let stem: String = type_name.chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    format!("test-{stem}-{:016x}", random())
}
