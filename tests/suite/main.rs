//! The integration tests: one binary, since each links the SDK, in modules by topic.

mod canned;
mod chunks;
mod coalescing;
mod codec;
mod collections;
mod collisions;
mod conditions;
mod keys;
mod operating;
mod projections;
mod reading;
mod support;
