//! Requests, which are plain values: the typed builders, and the untyped calls that they come to.

mod call;
mod collection;
mod cursor;
mod draft;
mod entity;
mod explain;
mod get;
mod listing;
mod plan;
mod query;
mod read;
mod scan;
mod span;
mod start;
mod update;
mod view;
mod write;

pub(crate) use call::{Body, Call, Clause, Parameters, Resend, Verb};
pub use collection::{Collection, DynamoCollection, Slot as CollectionSlot, shape};
pub use cursor::Cursor;
pub use draft::Draft;
pub(crate) use draft::{Intent, Mode, Returning};
pub use entity::{DynamoEntity, DynamoTable};
pub use get::Get;
pub(crate) use get::{By, Lookup};
pub use listing::Listing;
pub(crate) use listing::Source;
pub(crate) use plan::{Cause, Halt, Need, Plan, Snapshot, Step, Target};
pub(crate) use query::key_condition;
pub use read::{ReadRequest, Selected, access};
pub use scan::Scan;
pub(crate) use start::StartKey;
pub use update::Update;
pub use view::{DynamoProjection, Readable, View};
pub use write::{AnyWrite, Check, Delete, Put, Write, WriteRequest, verb};

/// Bits that no other process repeats, even one that is forked or seeds its own generators.
pub(crate) fn random() -> u64 {
    use std::hash::BuildHasher as _;
    std::hash::RandomState::new().hash_one((std::time::SystemTime::now(), std::process::id()))
}
