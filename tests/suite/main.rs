//! The integration tests: one binary, since each links the SDK, in modules by topic.

mod collisions;
mod support;
