//! Sound designs. The cases under `usage/` misuse them, and the suite uses them as another crate's.

#![deny(warnings, missing_docs, clippy::pedantic)]

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

/// A table of several entities.
#[derive(Debug, DynamoTable)]
#[dynamo(gsi(name = "gsi1"), gsi(name = "totals", partition_key = "totals_pk", sort_key = number("total")))]
pub enum Shop {
    /// A customer.
    Customer(Customer),
    /// An order.
    Order(Order),
    /// A product.
    Product(Product),
}

/// An entity with a version, a unique value and a chunk.
#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<id>", sk = "PROFILE")]
#[dynamo(unique(by_email, key = "EMAIL#<email:lower>"))]
pub struct Customer {
    /// In the key alone.
    #[dynamo(key_only)]
    pub id: String,
    /// Unique.
    pub email: String,
    /// Moved by every write.
    #[dynamo(version)]
    pub version: u64,
    /// An item of its own.
    #[dynamo(chunk = "PROFILE#STATS")]
    pub stats: Stats,
}

/// A document.
#[derive(Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
pub struct Stats {
    /// A counter.
    pub views: u64,
}

/// An entity in two indexes.
#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer>", sk = "ORDER#<year:04>#<number:plain>")]
#[dynamo(index(by_status, on = "gsi1", pk = "ORDERS#<customer>", sk = "<status>"))]
#[dynamo(index(by_total, on = "totals", pk = "ORDERS", sk = "<total>"))]
pub struct Order {
    /// The partition.
    pub customer: String,
    /// A part that takes ranges.
    pub year: u16,
    /// A part that does not.
    pub number: u32,
    /// A part of an index's key.
    pub status: Status,
    /// A key attribute of an index.
    pub total: u64,
    /// Text.
    pub address: String,
    /// A list.
    pub tags: Vec<String>,
}

/// A key part.
#[derive(Clone, Copy, Debug, PartialEq, KeyPart, Serialize, Deserialize)]
pub enum Status {
    /// Not yet sent.
    Open,
    /// Sent.
    Shipped,
}

/// An entity in a partition of its own.
#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "PRODUCT#<sku>", sk = "PRODUCT")]
pub struct Product {
    /// Its key.
    pub sku: String,
}

/// A projection.
#[derive(Debug, PartialEq, DynamoProjection)]
#[dynamo(of = Order)]
pub struct Total {
    /// That of the order.
    pub total: u64,
}

/// A collection.
#[derive(Debug, DynamoCollection)]
pub struct Account {
    /// Its owner.
    pub customer: Option<Customer>,
    /// Their orders.
    pub orders: Vec<Order>,
}

/// An entity that is its own table.
#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "<token>")]
pub struct Session {
    /// Its key.
    pub token: String,
}
