//! The examples, tests and benchmarks of dynamo-entity.
