//! The calls, and the libraries that make them.

pub mod ours;
pub mod sdk;

#[cfg(feature = "peers")]
mod aymond;
#[cfg(feature = "peers")]
mod modyne;

use std::fmt::Debug;
use std::rc::Rc;

use aws_sdk_dynamodb::Client;
use dynamo_entity::Item;
use futures_util::future::LocalBoxFuture;

use crate::shapes::Shape;
use crate::shop::{Account, Order, Profile};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The orders on a page of [`Call::Page`].
pub const PAGE: u16 = 25;

/// The segments of [`Call::ParallelScan`].
pub const SEGMENTS: u16 = 8;

/// What [`Call::Update`] sets.
pub const CARRIER: &str = "Overnight Freight";
pub const TOTAL: u64 = 12_900;

/// The sort keys between which lie all times in the index, and all members of an account.
pub const TIMES: [&str; 2] = ["0", ":"];
pub const MEMBERS: [&str; 2] = ["CUSTOMER", "ORDER$"];

/// What the totals of [`Call::FilteredQuery`] exceed.
pub const THRESHOLD: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Get,
    Put,
    Query,
    BatchGet,
    BatchWrite,
    /// Sets two fields of an order that must exist.
    Update,
    IndexQuery,
    FilteredQuery,
    /// Takes a cursor as text, and gives a page and the next cursor as text.
    Page,
    /// Sums the totals of many pages, and keeps no order.
    Stream,
    /// The same for a table, in segments.
    ParallelScan,
    /// Reads customers and orders.
    Scan,
    Collection,
    Projection,
    /// Puts every order but the first, and updates that one.
    Transaction,
    /// Gets each order in a task of its own.
    ConcurrentGets,
    ToItem,
    FromItem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Library {
    Sdk,
    Ours,
    #[cfg(feature = "peers")]
    Modyne,
    #[cfg(feature = "peers")]
    Aymond,
}

impl Library {
    pub const PEERS: &[(Self, &str)] = &[
        #[cfg(feature = "peers")]
        (Self::Modyne, "modyne"),
        #[cfg(feature = "peers")]
        (Self::Aymond, "aymond"),
    ];
}

/// A library, with a client and the entities that a call writes or asks for.
pub trait Contender {
    /// The call, not yet begun, or `None` if the library cannot make it.
    ///
    /// Only the future is measured. A library that consumes its input is given its copy before that.
    fn prepare(&self, call: Call) -> Option<Pending<'_>>;
}

pub type Contenders = Vec<(Library, Box<dyn Contender>)>;
pub type Pending<'a> = LocalBoxFuture<'a, Result<Box<dyn Answer>>>;

pub fn pending<'a, A: Answer + 'static>(call: impl Future<Output = Result<A>> + 'a) -> Pending<'a> {
    Box::pin(async { Ok(Box::new(call.await?) as Box<dyn Answer>) })
}

/// What a call returns, in a form that can be compared.
pub trait Answer {
    fn lines(&self) -> Vec<String>;
}

impl Answer for () {
    fn lines(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Answer for u64 {
    fn lines(&self) -> Vec<String> {
        vec![self.to_string()]
    }
}

impl<T: Debug> Answer for Option<T> {
    fn lines(&self) -> Vec<String> {
        vec![format!("{self:?}")]
    }
}

impl<T: Debug> Answer for Vec<T> {
    fn lines(&self) -> Vec<String> {
        self.iter().map(|entity| format!("{entity:?}")).collect()
    }
}

impl Answer for Account {
    fn lines(&self) -> Vec<String> {
        [self.customer.lines(), self.orders.lines()].concat()
    }
}

/// Items, whose `Debug` has no fixed order.
#[derive(Clone)]
pub struct Items(pub Vec<Item>);

impl Answer for Items {
    fn lines(&self) -> Vec<String> {
        self.0.iter().cloned().map(crate::script::json).collect()
    }
}

/// A shape for which every library has what it needs.
#[cfg(feature = "peers")]
pub trait Entered: ours::Stored + modyne::Stored + aymond::Stored {}
#[cfg(feature = "peers")]
impl<T: ours::Stored + modyne::Stored + aymond::Stored> Entered for T {}

/// A shape for which every library has what it needs.
#[cfg(not(feature = "peers"))]
pub trait Entered: ours::Stored {}
#[cfg(not(feature = "peers"))]
impl<T: ours::Stored> Entered for T {}

/// Those that make the calls which any shape has.
pub fn of_shape<T: Shape + Entered>(client: &Client, entities: &Rc<[T]>) -> Contenders {
    vec![
        (Library::Sdk, Box::new(sdk::Shaped::new(client, entities))),
        (Library::Ours, ours::shaped(client, entities)),
        #[cfg(feature = "peers")]
        (Library::Modyne, modyne::shaped(client, entities)),
        #[cfg(feature = "peers")]
        (Library::Aymond, T::aymond(client, entities)),
    ]
}

/// Those that make the other calls, on orders.
pub fn of_shop(client: &Client, orders: &Rc<[Order]>) -> Contenders {
    vec![
        (Library::Sdk, Box::new(sdk::Orders::new(client, orders))),
        (Library::Ours, Box::new(ours::Orders::new(client, orders))),
        #[cfg(feature = "peers")]
        (Library::Modyne, modyne::orders(client, orders)),
        #[cfg(feature = "peers")]
        (Library::Aymond, aymond::orders(client, orders)),
    ]
}

/// Those that get, put and query entities with chunks, which neither peer has.
pub fn of_profiles(client: &Client, profiles: &Rc<[Profile]>) -> Contenders {
    vec![
        (Library::Sdk, Box::new(sdk::Profiles::new(client, profiles))),
        (Library::Ours, Box::new(ours::Profiles::new(client, profiles))),
    ]
}

/// Runs each get as a task, and waits for them all.
async fn in_tasks<F>(gets: impl Iterator<Item = F>) -> Result<Vec<Order>>
where
    F: Future<Output = Result<Option<Order>>> + Send + 'static,
{
    let tasks: Vec<_> = gets.map(tokio::spawn).collect();
    let mut orders = Vec::with_capacity(tasks.len());
    for task in tasks {
        orders.extend(task.await??);
    }
    Ok(orders)
}
