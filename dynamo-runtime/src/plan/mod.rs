//! Requests as plain values, and the calls to the service that they come to. Nothing here does I/O.
//!
//! A typed builder in [`requests`](crate::requests) fills in a [`GetSpec`], a [`ReadSpec`] or a [`WriteSpec`]. This
//! layer turns each of those into the [`Parameters`] of DynamoDB's operations. Sending a request and explaining it
//! both go through that one translation.

mod call;
mod contiguous;
mod cursor;
mod cursor_policy;
pub(crate) mod explain;
mod filter;
mod get;
mod item_use;
mod page;
mod projection;
mod query;
mod read;
pub(crate) mod write;

pub(crate) use call::{Call, CallBody, ExpressionKind, KeyValues, Operation, Parameters, Resend, ReturnValues};
pub use cursor::Cursor;
pub(crate) use cursor_policy::CursorPolicy;
use filter::Filter;
pub(crate) use get::{GetSpec, KeyRead, KeyReadMethod};
pub(crate) use item_use::ItemUse;
#[cfg(feature = "tooling")]
pub(crate) use page::key_condition;
pub(crate) use page::{ItemRange, PageSpec, ScanSegment, StartKey};
pub use projection::Projection;
pub(crate) use query::QuerySpec;
pub(crate) use read::ReadSource;
pub use read::ReadSpec;
pub(crate) use write::WriteSpec;

/// Returns bits that no other process repeats, even one that is forked or seeds its own generators.
pub(crate) fn random() -> u64 {
    use std::hash::BuildHasher as _;
    std::hash::RandomState::new().hash_one((std::time::SystemTime::now(), std::process::id()))
}

/// Returns bits that follow from some bytes, and are the same in every process.
pub(crate) fn digest(bytes: &[u8]) -> u128 {
    use sha2::Digest as _;
    sha2::Sha256::digest(bytes).iter().take(16).fold(0, |digest, byte| digest << 8 | u128::from(*byte))
}
