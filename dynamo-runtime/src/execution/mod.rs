//! Requests at work: paging, retries, batching, and reading before a write.

mod backoff;
mod batch;
mod chunks;
mod coalesce;
mod fetch;
mod get;
mod handle;
mod items;
mod join;
mod packing;
mod refused;
mod rows;
pub(crate) mod schema;
mod table;
mod transaction;
mod walk;
mod write;

pub use backoff::Retries;
pub use batch::{Batch, GetBatch, Progress, WriteBatch};
pub use fetch::{CollectionPage, Fetch, Page, Results};
pub(crate) use handle::Handle;
pub use table::Table;
pub use transaction::{ReadTransaction, Transaction};
#[cfg(feature = "tooling")]
pub(crate) use {items::Reading, rows::Store};
