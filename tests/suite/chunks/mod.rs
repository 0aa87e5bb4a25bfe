//! Entities that are several items.

mod cost;
pub mod design;
mod lifecycle;
mod limits;
mod listings;
mod lookups;
mod storage;
mod torn;
mod writes;
