//! Typed single-table designs for DynamoDB, checked at compile time.

#[doc(hidden)]
pub mod design;
