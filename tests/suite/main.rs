//! The integration tests: one binary, since each links the SDK, in modules by topic.

mod canned;
mod coalescing;
mod codec;
mod collisions;
mod conditions;
mod keys;
mod operating;
mod reading;
mod support;
