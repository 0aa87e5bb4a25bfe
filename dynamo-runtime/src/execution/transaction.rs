//! Transactions, of writes and of reads.

use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use derive_where::derive_where;

use super::read::get::drop_absent;
use super::read::{FetchedEntity, Responses, get_atomically};
use super::write::{Commit, CommitMode, PendingWrite};
use super::{Table, TableHandle};
use crate::Result;
use crate::design::{ItemKind, limits};
use crate::mapping::SameTable;
use crate::plan::write::KnownState;
use crate::plan::{GetSpec, WriteSpec, digest, explain};
use crate::requests::{DecodeGet, Get, WriteRequest};

/// A request in a transaction, with its table unless that is the one that the transaction is sent to.
type InTable<S> = (Option<Arc<TableHandle>>, Result<S>);

/// Writes and checks that all succeed or all fail. They are in the table `T`, or in tables that
/// [`with_in`](Self::with_in) names.
///
/// A conflict with another transaction is retried. Where a request fails,
/// [`Error::request`](crate::Error::request) is its position.
///
/// ```
#[doc = example!(start)]
///
/// order(1).create().send(&orders).await?;
/// let both = Transaction::new().with(order(2).create()).with(order(1).create());
/// assert_eq!(both.send(&orders).await.unwrap_err().request(), Some(1));
/// assert!(Order::get("ann", 2).consistent().send(&orders).await?.is_none());
#[doc = example!(end)]
/// ```
#[derive_where(Clone, Default)]
#[must_use = "a transaction does nothing until it is sent"]
pub struct Transaction<T> {
    writes: Vec<InTable<WriteSpec>>,
    token: Option<String>,
    table: PhantomData<fn() -> T>,
}

impl<T> Transaction<T> {
    /// Starts an empty transaction of writes.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let mut transaction = Transaction::new();
    /// for number in [1, 2] {
    ///     transaction = transaction.with(order(number).create());
    /// }
    /// transaction.send(&orders).await?;
    /// assert_eq!(Order::query("ann").consistent().count(&orders).await?, 2);
    #[doc = example!(end)]
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts an empty transaction of reads.
    ///
    /// ```
    #[doc = example!(shop)]
    ///
    /// let both = Transaction::read().with(Customer::get("ann")).with(Order::get("ann", 1));
    /// let (customer, order) = both.send(&shop).await?;
    /// assert_eq!((customer.unwrap().name, order.unwrap().status), ("Ann".into(), "open".into()));
    #[doc = example!(end)]
    /// ```
    pub fn read() -> ReadTransaction<T, ()> {
        ReadTransaction { specs: Vec::new(), decode: Box::new(|_| Ok(())), table: PhantomData }
    }

    /// Adds a write or a check. A transaction can have only one request for each entity.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let take = Order::update("ann", 3).subtract(|o| o.total, 50);
    /// let give = Order::update("ann", 1).add(|o| o.total, 50);
    /// Transaction::new().with(take).with(give).send(&orders).await?;
    ///
    /// let after = Order::query("ann").consistent().all(&orders).await?;
    /// assert_eq!((after[0].total, after[2].total), (90, 250));
    #[doc = example!(end)]
    /// ```
    pub fn with<W: WriteRequest<Table: SameTable<T>>>(mut self, write: W) -> Self {
        self.writes.push((None, write.into_any().spec));
        self
    }

    /// Adds several writes or checks at once.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// Transaction::new().with_all((1..=5).map(|number| order(number).create())).send(&orders).await?;
    /// assert_eq!(Order::query("ann").consistent().count(&orders).await?, 5);
    #[doc = example!(end)]
    /// ```
    pub fn with_all<W: WriteRequest<Table: SameTable<T>>>(self, writes: impl IntoIterator<Item = W>) -> Self {
        writes.into_iter().fold(self, Self::with)
    }

    /// Adds a write or a check in another table of the same account and region.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// # let archive = orders.server().table::<Order>().await?;
    /// order(1).create().send(&orders).await?;
    /// let moved = Transaction::new().with(Order::delete("ann", 1)).with_in(&archive, order(1).create());
    /// moved.send(&orders).await?;
    ///
    /// assert_eq!(Order::get("ann", 1).consistent().send(&orders).await?, None);
    /// assert_eq!(Order::get("ann", 1).consistent().send(&archive).await?, Some(order(1)));
    #[doc = example!(end)]
    /// ```
    pub fn with_in<U, W: WriteRequest<Table: SameTable<U>>>(mut self, table: &Table<U>, write: W) -> Self {
        self.writes.push((Some(Arc::clone(&table.handle)), write.into_any().spec));
        self
    }

    /// Sends the transaction under your own token, of at most 36 characters. For ten minutes, DynamoDB then applies no
    /// other transaction that has this token.
    ///
    /// A repeat succeeds if it is the very same request. One that contains the current time, or a value that was read
    /// first and has changed, writes nothing and ends in [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown).
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// order(1).create().send(&orders).await?;
    /// let charge = Transaction::new().with(Order::update("ann", 1).add(|o| o.total, 5)).token("message-42");
    /// charge.clone().send(&orders).await?;
    /// charge.send(&orders).await?;
    /// assert_eq!(Order::get("ann", 1).consistent().send(&orders).await?.unwrap().total, 15);
    #[doc = example!(end)]
    /// ```
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Describes each request of the transaction, without sending anything.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(
    ///     Transaction::<Order>::new().with(order(2).upsert()).with(Order::delete("ann", 1)).explain(),
    ///     r#"TransactWriteItems
    ///   PutItem Order
    ///     key: pk = "CUSTOMER#ann", sk = "ORDER#000002"
    ///   DeleteItem Order
    ///     key: pk = "CUSTOMER#ann", sk = "ORDER#000001""#
    /// );
    #[doc = example!(end)]
    /// ```
    pub fn explain(&self) -> String {
        let each = self.writes.iter().map(|(_, spec)| explain::write(spec).replace('\n', "\n  "));
        each.fold("TransactWriteItems".to_owned(), |all, one| format!("{all}\n  {one}"))
    }

    /// Sends the transaction.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let both = Transaction::new().with(order(1).create()).with(Order::check("ann", 2));
    /// assert_eq!(both.clone().send(&orders).await.unwrap_err().kind(), ErrorKind::NotFound);
    ///
    /// order(2).create().send(&orders).await?;
    /// both.send(&orders).await?;
    #[doc = example!(end)]
    /// ```
    pub async fn send(mut self, table: &Table<T>) -> Result<()> {
        let (count, limit) = (self.writes.len(), limits::TRANSACTION_ITEMS);
        if self.token.as_ref().is_some_and(|token| !(1..=limits::TOKEN_CHARS).contains(&token.chars().count())) {
            bail!(InvalidRequest, "a transaction's token has 1 to {} characters", limits::TOKEN_CHARS);
        } else if count > limit {
            bail!(TooLarge, "the transaction has {count} requests, and the limit is {limit}");
        }
        let stamp_seed = self.token.as_ref().map(|token| digest(token.as_bytes()));
        for spec in self.writes.iter_mut().flat_map(|(_, spec)| spec) {
            spec.stamp_seed = stamp_seed;
        }
        let mut writes = Vec::with_capacity(count);
        let mut seen = HashSet::new();
        for (position, (table, spec)) in with_tables(&self.writes, &table.handle)?.into_iter().enumerate() {
            // Two writes to different chunks would keep their stamps, and a reader could see one without the other.
            if !seen.insert((&table.name, &spec.key)) {
                let error =
                    error!(InvalidRequest, "a transaction has two requests for {}: make them one", spec.subject());
                return Err(error.in_request(position));
            }
            writes.push(PendingWrite { table, spec, known: KnownState::default() });
        }
        let mode = CommitMode::Transaction { token: self.token.as_deref() };
        Commit { sender: &table.handle, writes: &mut writes, mode }.apply().await.map(drop)
    }
}

/// Gives each request its table, unless one of the requests is invalid.
fn with_tables<'a, S>(requests: &'a [InTable<S>], default: &'a TableHandle) -> Result<Vec<(&'a TableHandle, &'a S)>> {
    let with_table = |(position, (table, spec)): (usize, &'a InTable<S>)| {
        Ok((table.as_deref().unwrap_or(default), spec.as_ref().map_err(|error| error.clone().in_request(position))?))
    };
    requests.iter().enumerate().map(with_table).collect()
}

debug_as_explained!(Transaction<T>);

/// Gets that all see the tables at one moment. [`Transaction::read`] starts one.
///
/// The result `R` is a tuple with an element for each call that added gets.
#[must_use = "a transaction does nothing until it is sent"]
pub struct ReadTransaction<T, R> {
    specs: Vec<InTable<GetSpec>>,
    decode: Decode<R>,
    table: PhantomData<fn() -> T>,
}

type Decode<R> = Box<dyn FnOnce(&mut Answers<'_>) -> Result<R> + Send>;

/// The entities that a read transaction fetched, which are decoded one after another.
struct Answers<'t> {
    responses: Responses<'t>,
    entities: std::vec::IntoIter<Option<FetchedEntity>>,
}

impl Answers<'_> {
    fn next<G>(&mut self, decode: DecodeGet<G>) -> Result<Option<G>> {
        self.responses.decode(self.entities.next().flatten(), decode)
    }
}

impl<T, R: 'static> ReadTransaction<T, R> {
    /// Adds a get, which returns an `Option`.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let (found,) = Transaction::read().with(Order::get("ann", 2)).send(&orders).await?;
    /// assert_eq!(found.unwrap().total, 120);
    #[doc = example!(end)]
    /// ```
    pub fn with<G: 'static, Of: SameTable<T>, L>(self, get: Get<G, Of>) -> ReadTransaction<T, L>
    where
        R: Tuple<Option<G>, Longer = L>,
    {
        self.add(None, [get.spec], move |answers| answers.next(get.decode))
    }

    /// Adds a get in another table of the same account and region.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// # let archive = orders.server().table::<Order>().await?;
    /// order(1).create().send(&archive).await?;
    /// let either = Transaction::read().with(Order::get("ann", 1)).with_in(&archive, Order::get("ann", 1));
    /// assert_eq!(either.send(&orders).await?, (None, Some(order(1))));
    #[doc = example!(end)]
    /// ```
    pub fn with_in<U, G: 'static, Of: SameTable<U>>(
        self,
        table: &Table<U>,
        get: Get<G, Of>,
    ) -> ReadTransaction<T, R::Longer>
    where
        R: Tuple<Option<G>>,
    {
        self.add(Some(&table.handle), [get.spec], move |answers| answers.next(get.decode))
    }

    /// Adds several gets, which return one `Vec` in their order.
    ///
    /// ```
    #[doc = example!(shop)]
    ///
    /// let her_orders = [1, 2, 99].map(|number| Order::get("ann", number));
    /// let snapshot = Transaction::read().with(Customer::get("ann")).with_all(her_orders);
    /// let (customer, orders) = snapshot.send(&shop).await?;
    /// assert!(customer.is_some() && matches!(orders[..], [Some(_), Some(_), None]));
    #[doc = example!(end)]
    /// ```
    pub fn with_all<G: 'static, Of: SameTable<T>>(
        self,
        gets: impl IntoIterator<Item = Get<G, Of>>,
    ) -> ReadTransaction<T, R::Longer>
    where
        R: Tuple<Vec<Option<G>>>,
    {
        let (specs, decoders): (Vec<_>, Vec<_>) = gets.into_iter().map(|get| (get.spec, get.decode)).unzip();
        self.add(None, specs, |answers| decoders.into_iter().map(|decode| answers.next(decode)).collect())
    }

    fn add<A>(
        mut self,
        table: Option<&Arc<TableHandle>>,
        specs: impl IntoIterator<Item = Result<GetSpec>>,
        decode: impl FnOnce(&mut Answers<'_>) -> Result<A> + Send + 'static,
    ) -> ReadTransaction<T, R::Longer>
    where
        R: Tuple<A>,
    {
        self.specs.extend(specs.into_iter().map(|spec| (table.cloned(), spec)));
        let earlier = self.decode;
        let decode: Decode<_> = Box::new(|answers| Ok(earlier(answers)?.push(decode(answers)?)));
        ReadTransaction { specs: self.specs, decode, table: PhantomData }
    }

    /// Sends the transaction.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// order(1).create().send(&orders).await?;
    /// let both = Transaction::read().with(Order::get("ann", 1)).with(Order::get("ann", 2));
    /// assert_eq!(both.send(&orders).await?, (Some(order(1)), None));
    #[doc = example!(end)]
    /// ```
    pub async fn send(self, table: &Table<T>) -> Result<R> {
        let mut answers = read(&table.handle, &self.specs).await?;
        (self.decode)(&mut answers)
    }
}

async fn read<'t>(handle: &'t TableHandle, requests: &[InTable<GetSpec>]) -> Result<Answers<'t>> {
    let gets = with_tables(requests, handle)?;
    if let Some(position) = gets.iter().position(|(_, get)| matches!(get.item, ItemKind::Marker(_))) {
        let error =
            error!(InvalidRequest, "a look-up by a unique value is two reads, so it cannot be in a transaction");
        return Err(error.in_request(position));
    }
    let mut responses = Responses::new(handle);
    let mut entities = get_atomically(&mut responses, &gets).await?;
    drop_absent(&responses, gets.iter().map(|(_, get)| *get), &mut entities);
    Ok(Answers { responses, entities: entities.into_iter() })
}

impl<T, R> fmt::Debug for ReadTransaction<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TransactGetItems of {} gets", self.specs.len())
    }
}

/// The result of a [`ReadTransaction`] that has room for one more element, of type `A`.
#[diagnostic::on_unimplemented(
    message = "a read transaction returns a tuple of at most 12",
    note = "add gets of one type together, with `with_all`"
)]
pub trait Tuple<A> {
    /// The tuple with an `A` appended.
    type Longer;

    #[doc(hidden)]
    fn push(self, last: A) -> Self::Longer;
}

macro_rules! tuples {
    ($($element:ident)*) => {
        impl<$($element,)* Last> Tuple<Last> for ($($element,)*) {
            type Longer = ($($element,)* Last,);

            #[allow(non_snake_case, reason = "the types name their values")]
            fn push(self, last: Last) -> Self::Longer {
                let ($($element,)*) = self;
                ($($element,)* last,)
            }
        }
        tuples!(@shorter $($element)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}
tuples!(A B C D E F G H I J K);
