//! The handle that requests are sent to.

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use aws_sdk_dynamodb::Client;
use derive_where::derive_where;

use super::read::Coalescer;
use super::{Retries, TableHandle};
use crate::plan::CursorPolicy;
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
#[derive_where(Clone)]
pub struct Table<T> {
    pub(crate) handle: Arc<TableHandle>,
    design: PhantomData<fn() -> T>,
}

impl<T: DynamoTable> Table<T> {
    /// Makes a handle to the table with this name or ARN. No request is sent.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// # let (client, name) = (orders.client().clone(), orders.name());
    /// let orders = Table::<Order>::new(client.clone(), name);
    /// assert_eq!(Order::scan().count(&orders).await?, 0);
    ///
    /// // A wrong name shows only when a request is sent.
    /// let missing = Table::<Order>::new(client, "no-such-table");
    /// assert_eq!(Order::scan().count(&missing).await.unwrap_err().kind(), ErrorKind::TableNotFound);
    #[doc = example!(end)]
    /// ```
    pub fn new(client: Client, name: impl Into<String>) -> Self {
        Self::of(TableHandle {
            transport: Transport::new(client),
            name: name.into(),
            design: T::TABLE,
            retries: Retries::default(),
            cursors: CursorPolicy::default(),
            coalescer: None,
            pace: None,
            #[cfg(feature = "tooling")]
            capacity_caps: None,
        })
    }

    /// Creates the table if it is missing, billed per request, and returns when it is active.
    ///
    /// A table that is being deleted is created again as soon as it is gone.
    ///
    /// This also turns on the time to live if an entity has one. If the table exists with another primary key, the
    /// error is a [`SchemaMismatch`](crate::ErrorKind::SchemaMismatch).
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// # let client = orders.client().clone();
    /// let archive = Table::<Order>::new(client, format!("{}-archive", orders.name()));
    /// archive.create_table().await?;
    /// order(1).create().send(&archive).await?;
    ///
    /// // A second call keeps the table and its items.
    /// archive.create_table().await?;
    /// assert_eq!(Order::scan().consistent().count(&archive).await?, 1);
    /// # archive.client().delete_table().table_name(archive.name()).send().await?;
    #[doc = example!(end)]
    /// ```
    pub async fn create_table(&self) -> Result<()> {
        Box::pin(super::schema::create_table(&self.handle, T::ENTITIES)).await
    }
}

impl<T> Table<T> {
    fn of(handle: TableHandle) -> Self {
        Self { handle: Arc::new(handle), design: PhantomData }
    }

    /// A copy of the handle with one setting changed. Gets that are coalesced go out with the settings of one handle,
    /// so the copy has a queue of its own.
    fn changed(&self, change: impl FnOnce(&mut TableHandle)) -> Self {
        let coalescer = self.handle.coalescer.as_ref().map(|_| Coalescer::default());
        let mut handle = TableHandle { coalescer, ..TableHandle::clone(&self.handle) };
        change(&mut handle);
        Self::of(handle)
    }

    /// The table's name.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(Table::<Order>::new(orders.client().clone(), "orders").name(), "orders");
    #[doc = example!(end)]
    /// ```
    pub fn name(&self) -> &str {
        &self.handle.name
    }

    /// The SDK client, for calls that this crate does not make.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let output = orders.client().describe_table().table_name(orders.name()).send().await?;
    /// assert_eq!(output.table().unwrap().key_schema()[0].attribute_name(), "pk");
    #[doc = example!(end)]
    /// ```
    pub fn client(&self) -> &Client {
        &self.handle.transport.client
    }

    /// Returns another handle to the table, and a meter that totals every request through that handle.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let (metered, meter) = orders.metered();
    /// order(1).create().send(&metered).await?;
    /// order(2).create().send(&orders).await?;
    /// assert_eq!(meter.requests(), 1);
    #[doc = example!(end)]
    /// ```
    pub fn metered(&self) -> (Self, Meter) {
        let meter = Meter::default();
        (self.changed(|handle| handle.transport.meters.push(meter.clone())), meter)
    }

    /// Returns another handle to the table, with these settings for retries.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// use dynamo_entity::Retries;
    /// use dynamo_entity::testing::{Fault, Faults};
    ///
    /// let faults = Faults::default().with(Fault::Conflict, 1.0);
    /// let impatient = orders.with_faults(&faults).with_retries(Retries { attempts: 2, ..Retries::default() });
    /// let error = Transaction::new().with(order(1).create()).send(&impatient).await.unwrap_err();
    /// assert_eq!((error.kind(), faults.count(Fault::Conflict)), (ErrorKind::Contended, 2));
    #[doc = example!(end)]
    /// ```
    pub fn with_retries(&self, retries: Retries) -> Self {
        self.changed(|handle| handle.retries = retries)
    }

    /// Returns another handle to the table, which encrypts and authenticates every cursor.
    ///
    /// Each key is 32 random bytes, and must be kept secret. The first key seals new cursors, and a cursor that any of
    /// the keys has sealed is accepted. Every other cursor is an [`InvalidCursor`](crate::ErrorKind::InvalidCursor), a
    /// plain one too.
    ///
    /// ```
    #[doc = example!(orders)]
    /// # let (current, previous) = ([7; 32], [3; 32]);
    ///
    /// let cursor = Order::query("ann").page(&orders.with_cursor_keys([previous]), 2).await?.next;
    /// let rest = Order::query("ann").after(cursor);
    ///
    /// let rotated = orders.with_cursor_keys([current, previous]);
    /// assert_eq!(numbers(rest.clone().all(&rotated).await?), [3]);
    /// let retired = orders.with_cursor_keys([current]);
    /// assert_eq!(rest.all(&retired).await.unwrap_err().kind(), ErrorKind::InvalidCursor);
    #[doc = example!(end)]
    /// ```
    pub fn with_cursor_keys(&self, keys: impl IntoIterator<Item: Borrow<[u8; 32]>>) -> Self {
        self.changed(|handle| handle.cursors = CursorPolicy::sealed(keys.into_iter().map(|key| *key.borrow())))
    }

    /// Returns another handle to the table, whose cursors are not sealed and may show the keys of any item that was
    /// read. That allows `page` under `read_at_most`, and is for callers that may see the whole table.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let query = Order::query("ann").read_at_most(2);
    /// assert_eq!(query.clone().page(&orders, 10).await.unwrap_err().kind(), ErrorKind::InvalidRequest);
    /// assert_eq!(numbers(query.page(&orders.with_plain_cursors(), 10).await?.items), [1, 2]);
    #[doc = example!(end)]
    /// ```
    pub fn with_plain_cursors(&self) -> Self {
        self.changed(|handle| handle.cursors = CursorPolicy::AnyItem)
    }

    /// Returns another handle to the table, through which gets that start together go out as one `BatchGetItem`.
    ///
    /// A lone get is not delayed. Each get keeps its own result and consistency, and cancelling one does not affect
    /// the others. A request is dropped once all of its gets are cancelled. The handle spawns tasks, so it must be used
    /// inside a Tokio runtime, and only the gets of one runtime share a request.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// use futures_util::future::try_join_all;
    ///
    /// let (orders, meter) = orders.metered();
    /// let orders = orders.coalescing();
    /// let found = try_join_all([1, 2, 3].map(|number| Order::get("ann", number).send(&orders))).await?;
    /// assert_eq!(numbers(found.into_iter().flatten().collect()), [1, 2, 3]);
    /// assert_eq!(meter.requests(), 1);
    #[doc = example!(end)]
    /// ```
    pub fn coalescing(&self) -> Self {
        self.changed(|handle| handle.coalescer = Some(Coalescer::default()))
    }
}

impl<T> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table<{}>({:?})", self.handle.design.name, self.handle.name)
    }
}
