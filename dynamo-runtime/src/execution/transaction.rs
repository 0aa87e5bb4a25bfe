//! Transactions, of writes and of reads.

use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::rows::{Row, Store};
use super::write::{Manner, commit};
use super::{Handle, Table};
use crate::Result;
use crate::codec::{Member, Scratch};
use crate::design::limits;
use crate::error::error;
use crate::requests::{AnyWrite, By, Draft, Get, Lookup, WriteRequest};

/// Writes and checks that all happen or all fail, in the table `T` and in any others that are named.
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
#[must_use = "a transaction does nothing until it is sent"]
pub struct Transaction<T> {
    /// Each with its table, unless that is the one that the transaction is sent to.
    writes: Vec<(Option<Arc<Handle>>, Result<Draft>)>,
    token: Option<String>,
    table: PhantomData<fn() -> T>,
}

impl<T> Transaction<T> {
    /// An empty transaction of writes.
    pub fn new() -> Self {
        Self { writes: Vec::new(), token: None, table: PhantomData }
    }

    /// An empty transaction of reads.
    pub fn read() -> ReadTransaction<T, ()> {
        ReadTransaction { lookups: Vec::new(), decode: Box::new(|_| Ok(())), table: PhantomData }
    }

    /// Adds a write or a check. An entity can have only one in a transaction.
    pub fn with<W: WriteRequest<Table: Member<T>>>(mut self, write: W) -> Self {
        self.writes.push((None, write.into_any().draft));
        self
    }

    /// Adds each of several.
    pub fn with_all<W: WriteRequest<Table: Member<T>>>(self, writes: impl IntoIterator<Item = W>) -> Self {
        writes.into_iter().fold(self, Self::with)
    }

    /// Adds a write or a check in another table of the same account and region.
    pub fn with_in<U, W: WriteRequest<Table: Member<U>>>(mut self, table: &Table<U>, write: W) -> Self {
        self.writes.push((Some(Arc::clone(&table.handle)), write.into_any().draft));
        self
    }

    /// Sends it under the caller's own token, of at most 36 characters. For ten minutes, another
    /// transaction with this token is not applied.
    ///
    /// A repeat succeeds where it is the same request. One with a time or a stamp in it is not, and
    /// ends in [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown), having written nothing itself.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Describes each request, offline.
    pub fn explain(&self) -> String {
        let each =
            self.writes.iter().map(|(_, draft)| AnyWrite::<T>::new(draft.clone()).explain().replace('\n', "\n  "));
        each.fold("TransactWriteItems".to_owned(), |all, one| format!("{all}\n  {one}"))
    }

    /// Applies it.
    pub async fn send(self, table: &Table<T>) -> Result<()> {
        if self.token.as_ref().is_some_and(|token| !(1..=limits::TOKEN_CHARS).contains(&token.chars().count())) {
            return Err(error!(InvalidRequest, "a transaction's token has 1 to {} characters", limits::TOKEN_CHARS));
        } else if self.writes.len() > limits::TRANSACTION_ITEMS {
            return Err(error!(
                TooLarge,
                "the transaction has {} requests, and the limit is {}",
                self.writes.len(),
                limits::TRANSACTION_ITEMS
            ));
        }
        let (mut writes, mut seen) = (Vec::with_capacity(self.writes.len()), HashSet::new());
        for (position, (other, draft)) in self.writes.iter().enumerate() {
            let (handle, draft) = (
                other.as_ref().unwrap_or(&table.handle),
                draft.as_ref().map_err(|error| error.clone().in_request(position))?,
            );
            // Two writes to different chunks would keep their stamps, and a reader could see one without the other.
            if !seen.insert((&handle.name, &draft.key)) {
                return Err(error!(
                    InvalidRequest,
                    "a transaction has two requests for {}: make them one",
                    draft.subject()
                )
                .in_request(position));
            }
            writes.push((&**handle, draft));
        }
        commit(&table.handle, &writes, Manner::Together(self.token.as_deref())).await.map(drop)
    }
}

impl<T> Default for Transaction<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for Transaction<T> {
    fn clone(&self) -> Self {
        Self { writes: self.writes.clone(), token: self.token.clone(), table: PhantomData }
    }
}

impl<T> fmt::Debug for Transaction<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explain())
    }
}

/// Gets that see one moment. It returns `R`, a tuple with an element for each that was added.
#[must_use = "a transaction does nothing until it is sent"]
pub struct ReadTransaction<T, R> {
    lookups: Vec<(Option<Arc<Handle>>, Result<Lookup>)>,
    decode: Decode<R>,
    table: PhantomData<fn() -> T>,
}

type Decode<R> = Box<dyn FnOnce(&mut Answers) -> Result<R> + Send>;

struct Answers {
    store: Store,
    rows: std::vec::IntoIter<Option<Row>>,
    scratch: Scratch,
}

impl Answers {
    fn next<G>(&mut self, decode: fn(crate::codec::Found<'_>) -> Result<Option<G>>) -> Result<Option<G>> {
        self.store.decode_get(self.rows.next().flatten().as_ref(), &mut self.scratch, decode)
    }
}

impl<T, R: 'static> ReadTransaction<T, R> {
    /// Adds a get, which returns an `Option`.
    pub fn with<G: 'static, Of: Member<T>, L>(self, get: Get<G, Of>) -> ReadTransaction<T, L>
    where
        R: Tuple<Option<G>, Longer = L>,
    {
        self.add(None, [get.lookup], move |answers| answers.next(get.decode))
    }

    /// Adds a get in another table of the same account and region.
    pub fn with_in<U, G: 'static, Of: Member<U>>(
        self,
        table: &Table<U>,
        get: Get<G, Of>,
    ) -> ReadTransaction<T, R::Longer>
    where
        R: Tuple<Option<G>>,
    {
        self.add(Some(&table.handle), [get.lookup], move |answers| answers.next(get.decode))
    }

    /// Adds several gets, which return one `Vec` in their order.
    pub fn with_all<G: 'static, Of: Member<T>>(
        self,
        gets: impl IntoIterator<Item = Get<G, Of>>,
    ) -> ReadTransaction<T, R::Longer>
    where
        R: Tuple<Vec<Option<G>>>,
    {
        let (lookups, decoders): (Vec<_>, Vec<_>) = gets.into_iter().map(|get| (get.lookup, get.decode)).unzip();
        self.add(None, lookups, |answers| decoders.into_iter().map(|decode| answers.next(decode)).collect())
    }

    fn add<A>(
        mut self,
        table: Option<&Arc<Handle>>,
        lookups: impl IntoIterator<Item = Result<Lookup>>,
        decode: impl FnOnce(&mut Answers) -> Result<A> + Send + 'static,
    ) -> ReadTransaction<T, R::Longer>
    where
        R: Tuple<A>,
    {
        self.lookups.extend(lookups.into_iter().map(|lookup| (table.cloned(), lookup)));
        let earlier = self.decode;
        ReadTransaction {
            lookups: self.lookups,
            decode: Box::new(|answers| Ok(earlier(answers)?.push(decode(answers)?))),
            table: PhantomData,
        }
    }

    /// Reads them all.
    pub async fn send(self, table: &Table<T>) -> Result<R> {
        let mut answers = read(&table.handle, &self.lookups).await?;
        (self.decode)(&mut answers)
    }
}

async fn read(handle: &Handle, requests: &[(Option<Arc<Handle>>, Result<Lookup>)]) -> Result<Answers> {
    let mut lookups = Vec::new();
    for (position, (other, lookup)) in requests.iter().enumerate() {
        let lookup = lookup.as_ref().map_err(|error| error.clone().in_request(position))?;
        if let By::Marker(_) = lookup.by {
            return Err(error!(
                InvalidRequest,
                "a look-up by a unique value is two reads, so it cannot be in a transaction"
            )
            .in_request(position));
        }
        lookups.push((other.as_deref().unwrap_or(handle), lookup, lookup.chunk_keys()?));
    }
    let keys: Vec<_> =
        lookups.iter().flat_map(|(table, lookup, chunks)| lookup.keys(chunks).map(|key| (*table, key))).collect();
    let (mut store, entity) =
        (Store::default(), lookups.first().map_or("", |(_, lookup, _)| lookup.view.model.design.name));
    let mut spots = handle.read_together(&mut store, &keys, entity).await?.into_iter();
    let mut rows: Vec<_> = lookups.iter().map(|(_, lookup, _)| lookup.take_row(&mut spots)).collect();
    handle.drop_expired(&store, &mut rows);
    Ok(Answers { store, rows: rows.into_iter(), scratch: Scratch::default() })
}

impl<T, R> fmt::Debug for ReadTransaction<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TransactGetItems of {} gets", self.lookups.len())
    }
}

/// A tuple that has room for an `A`.
#[diagnostic::on_unimplemented(
    message = "a read transaction returns a tuple of at most 12",
    note = "add gets of one type together, with `with_all`"
)]
pub trait Tuple<A> {
    /// The tuple with it.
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
