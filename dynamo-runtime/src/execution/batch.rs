//! Batches, of writes and of gets.

use std::fmt;
use std::marker::PhantomData;

use futures_util::{StreamExt as _, stream};

use super::Table;
use super::packing::{self, Fate};
use super::rows::Store;
use crate::codec::{Member, Scratch, TableModel};
use crate::design::limits;
use crate::error::error;
use crate::requests::{AnyWrite, Draft, Get, WriteRequest};
use crate::{Error, ErrorKind, Result};

/// How many requests of a batch are in flight together, unless it is told otherwise.
const CONCURRENCY: usize = 16;

/// Starts a batch: any number of writes or of gets, in as few requests as they fit.
///
/// ```
#[doc = example!(start)]
///
/// Batch::write((1..=60).map(|number| order(number).upsert())).with(Order::delete("ann", 2)).send(&orders).await?;
/// let found = Batch::get([1, 2].map(|number| Order::get("ann", number).consistent())).send(&orders).await?;
/// assert!(matches!(found[..], [Some(_), None]));
#[doc = example!(end)]
/// ```
#[derive(Debug)]
pub enum Batch {}

impl Batch {
    /// A batch of these writes. It is not atomic: see [`Transaction`](crate::Transaction) for that.
    pub fn write<W: WriteRequest>(writes: impl IntoIterator<Item = W>) -> WriteBatch<W::Table> {
        WriteBatch { drafts: Vec::new(), invalid: None, pace: Pace::default(), table: PhantomData }.with_all(writes)
    }

    /// A batch of these gets. For entities of several types, call [`any`](Get::any) on each.
    pub fn get<T, Of>(gets: impl IntoIterator<Item = Get<T, Of>>) -> GetBatch<T, Of> {
        GetBatch { gets: gets.into_iter().collect(), pace: Pace::default() }
    }
}

/// How far a batch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The writes that are applied, or the gets that are answered.
    pub done: usize,
    /// All that the batch has.
    pub total: usize,
}

pub(super) struct Pace {
    pub concurrency: usize,
    pub watcher: Box<dyn FnMut(Progress) + Send>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { concurrency: CONCURRENCY, watcher: Box::new(drop) }
    }
}

macro_rules! paced {
    () => {
        /// How many requests may be in flight together. The default is 16.
        pub fn concurrency(mut self, requests: usize) -> Self {
            self.pace.concurrency = requests.max(1);
            self
        }

        /// Calls this whenever a request has done some of the batch.
        pub fn on_progress(mut self, watcher: impl FnMut(Progress) + Send + 'static) -> Self {
            self.pace.watcher = Box::new(watcher);
            self
        }
    };
}

/// Writes to the table `T`.
///
/// Plain upserts and deletes go 25 to a request. Any other write goes singly and keeps all its guarantees.
/// Writes to one key end as if they were applied in order.
#[must_use = "a batch does nothing until it is sent"]
pub struct WriteBatch<T> {
    drafts: Vec<Draft>,
    /// The first write that could not be built.
    invalid: Option<Error>,
    pace: Pace,
    table: PhantomData<fn() -> T>,
}

impl<T> WriteBatch<T> {
    /// Adds a write.
    pub fn with<W: WriteRequest<Table: Member<T>>>(self, write: W) -> Self {
        self.with_all([write])
    }

    /// Adds each of several.
    pub fn with_all<W: WriteRequest<Table: Member<T>>>(mut self, writes: impl IntoIterator<Item = W>) -> Self {
        let writes = writes.into_iter();
        self.drafts.reserve(writes.size_hint().0);
        for write in writes {
            match write.into_any().draft {
                Ok(draft) => self.drafts.push(draft),
                Err(error) => drop(self.invalid.get_or_insert_with(|| error.in_request(self.drafts.len()))),
            }
        }
        self
    }

    paced!();

    /// Applies every write.
    ///
    /// A write that is invalid, such as one too large, fails the batch before anything is sent. Otherwise
    /// a failure is [`BatchIncomplete`](ErrorKind::BatchIncomplete), and holds the writes that are left.
    /// A write that is refused holds up only the later ones to its key; a failure of the service ends the batch.
    pub async fn send<D>(self, table: &Table<D>) -> Result<()>
    where
        T: Member<D>,
    {
        self.invalid.map_or(Ok(()), Err)?;
        let fates = packing::write(&table.handle, &self.drafts, self.pace).await?;
        incomplete(self.drafts, fates).map_or(Ok(()), Err)
    }
}

/// What is left of a batch.
struct Rest {
    unapplied: Vec<Draft>,
    unknown: Vec<Draft>,
    failures: Vec<Error>,
}

fn incomplete(drafts: Vec<Draft>, fates: Vec<Fate>) -> Option<Error> {
    let first = fates.iter().enumerate().find_map(|(position, fate)| match fate {
        Fate::Failed(error) => Some(error.clone().in_request(position)),
        _ => None,
    })?;
    let (total, mut rest) = (drafts.len(), Rest { unapplied: Vec::new(), unknown: Vec::new(), failures: Vec::new() });
    for (position, (draft, fate)) in drafts.into_iter().zip(fates).enumerate() {
        let error = match fate {
            Fate::Applied => continue,
            Fate::Unsent => error!(BatchIncomplete, "the write to {} was not sent, as another failed", draft.subject()),
            Fate::Failed(error) => error,
        };
        if error.kind() == ErrorKind::OutcomeUnknown { &mut rest.unknown } else { &mut rest.unapplied }.push(draft);
        rest.failures.push(error.in_request(position));
    }
    let (unapplied, unknown) = (rest.unapplied.len(), rest.unknown.len());
    let message = format!(
        "of a batch of {total} writes, {unapplied} were not applied and {unknown} may have been; the first is {first}"
    );
    Some(first.restated(ErrorKind::BatchIncomplete, message).with_attachment(rest))
}

impl Error {
    /// The writes of a batch that were not applied, in their order. They can be sent again.
    pub fn unapplied<T: TableModel>(&self) -> Vec<AnyWrite<T>> {
        self.rest(|rest| &rest.unapplied)
    }

    /// The writes of a batch that may or may not have been applied.
    pub fn unknown<T: TableModel>(&self) -> Vec<AnyWrite<T>> {
        self.rest(|rest| &rest.unknown)
    }

    /// An error for each write of a batch that is left, in their order. [`request`](Self::request) is its position.
    ///
    /// One that was never sent has the kind [`BatchIncomplete`](ErrorKind::BatchIncomplete).
    pub fn failures(&self) -> &[Self] {
        self.attachment::<Rest>().map_or(&[], |rest| &rest.failures)
    }

    fn rest<T: TableModel>(&self, drafts: fn(&Rest) -> &Vec<Draft>) -> Vec<AnyWrite<T>> {
        let is_of_table = |draft: &&Draft| {
            T::MODELS.get(draft.model.design.position).is_some_and(|model| std::ptr::eq(model(), draft.model))
        };
        let checked = |draft: &Draft| {
            let wrong = || error!(InvalidRequest, "{} is not of the table {}", draft.subject(), T::TABLE.name);
            AnyWrite::new(Some(draft).filter(is_of_table).cloned().ok_or_else(wrong))
        };
        self.attachment().into_iter().flat_map(drafts).map(checked).collect()
    }
}

/// Gets in the table `Of`, each of which returns a `T`.
#[must_use = "a batch does nothing until it is sent"]
pub struct GetBatch<T, Of> {
    gets: Vec<Get<T, Of>>,
    pace: Pace,
}

impl<T, Of> GetBatch<T, Of> {
    /// Adds a get.
    pub fn with(self, get: Get<T, Of>) -> Self {
        self.with_all([get])
    }

    /// Adds each of several.
    pub fn with_all(mut self, gets: impl IntoIterator<Item = Get<T, Of>>) -> Self {
        self.gets.extend(gets);
        self
    }

    paced!();

    /// Reads them all, and returns an answer for each in their order. A key may come twice.
    pub async fn send<D>(self, table: &Table<D>) -> Result<Vec<Option<T>>>
    where
        Of: Member<D>,
    {
        let (total, Pace { concurrency, mut watcher }, handle) = (self.gets.len(), self.pace, &*table.handle);
        if let Some((position, error)) =
            self.gets.iter().enumerate().find_map(|(position, get)| Some((position, get.lookup.as_ref().err()?)))
        {
            return Err(error.clone().in_request(position));
        }
        let read = |gets: Vec<Get<T, Of>>| async move {
            let (lookups, decoders): (Vec<_>, Vec<_>) =
                gets.into_iter().filter_map(|get| Some((get.lookup.ok()?, get.decode))).unzip();
            let mut store = Store::default();
            let (rows, mut scratch) = (handle.get(&mut store, &lookups).await?, Scratch::default());
            rows.iter()
                .zip(decoders)
                .map(|(row, decode)| store.decode_get(row.as_ref(), &mut scratch, decode))
                .collect::<Result<Vec<_>>>()
        };
        let mut groups = stream::iter(self.gets).chunks(limits::BATCH_GETS).map(read).buffered(concurrency);
        let mut found = Vec::with_capacity(total);
        while let Some(group) = groups.next().await {
            found.extend(group?);
            watcher(Progress { done: found.len(), total });
        }
        Ok(found)
    }
}

impl<T> fmt::Debug for WriteBatch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a batch of {} writes", self.drafts.len())
    }
}

impl<T, Of> fmt::Debug for GetBatch<T, Of> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a batch of {} gets", self.gets.len())
    }
}
