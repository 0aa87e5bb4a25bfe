//! Writes. Every write that has a condition goes through the one loop in `commit`, and the others through `batch`.

pub(super) mod batch;
mod commit;
mod refusal;
mod request;
mod size;
mod token;

pub(crate) use commit::{Commit, CommitMode, PendingWrite, send_alone};
