//! The handle that requests are sent to.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use aws_sdk_dynamodb::Client;

use super::coalesce::Coalescer;
use super::{Handle, Retries};
use crate::requests::DynamoTable;
use crate::transport::Transport;
use crate::{Meter, Result};

/// A table with the design `T`, on the server that a client talks to. It is cheap to clone.
///
/// `T` is an enum with `#[derive(DynamoTable)]`, or an entity that is its own table.
///
/// ```
#[doc = example!(start)]
///
/// # let (client, name) = (orders.client().clone(), orders.name());
/// let orders = Table::<Order>::new(client, name);
/// orders.create_table().await?;
/// order(1).create().send(&orders).await?;
/// assert!(Order::get("ann", 1).consistent().send(&orders).await?.is_some());
#[doc = example!(end)]
/// ```
pub struct Table<T> {
    pub(crate) handle: Arc<Handle>,
    design: PhantomData<fn() -> T>,
}

impl<T: DynamoTable> Table<T> {
    /// A handle to the table of this name or ARN. It sends nothing.
    pub fn new(client: Client, name: impl Into<String>) -> Self {
        let (transport, retries) = (Transport::new(client), Retries::default());
        Self::of(Handle { transport, name: name.into(), design: T::TABLE, retries, coalescer: None })
    }

    /// Creates the table if it is missing, billed per request, and returns when it is active.
    ///
    /// It turns on the time to live if an entity has one. A table that exists with other primary keys
    /// is a [`SchemaMismatch`](crate::ErrorKind::SchemaMismatch).
    pub async fn create_table(&self) -> Result<()> {
        Box::pin(self.handle.create_table(T::ENTITIES)).await
    }
}

impl<T> Table<T> {
    fn of(handle: Handle) -> Self {
        Self { handle: Arc::new(handle), design: PhantomData }
    }

    /// Gets through one handle go out together, so each handle has a queue of its own.
    fn changed(&self, change: impl FnOnce(&mut Handle)) -> Self {
        let mut handle = Handle {
            coalescer: self.handle.coalescer.as_ref().map(|_| Coalescer::default()),
            ..Handle::clone(&self.handle)
        };
        change(&mut handle);
        Self::of(handle)
    }

    /// The table's name.
    pub fn name(&self) -> &str {
        &self.handle.name
    }

    /// The client, for calls to the SDK.
    pub fn client(&self) -> &Client {
        &self.handle.transport.client
    }

    /// Another handle to the table, and a meter of all that goes through it.
    pub fn metered(&self) -> (Self, Meter) {
        let meter = Meter::default();
        (self.changed(|handle| handle.transport.meters.push(meter.clone())), meter)
    }

    /// Another handle to the table, which retries as this says.
    pub fn with_retries(&self, retries: Retries) -> Self {
        self.changed(|handle| handle.retries = retries)
    }

    /// Another handle to the table, through which gets that start together go out as one `BatchGetItem`.
    ///
    /// A lone get waits for nothing. Each caller has its own result and consistency, and cancelling one
    /// does not touch the others. The handle spawns tasks, so it must be used inside a Tokio runtime.
    pub fn coalescing(&self) -> Self {
        self.changed(|handle| handle.coalescer = Some(Coalescer::default()))
    }
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self { handle: Arc::clone(&self.handle), design: PhantomData }
    }
}

impl<T> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table<{}>({:?})", self.handle.design.name, self.handle.name)
    }
}
