//! The typed writes, and what they all can be told.

use std::fmt;
use std::marker::PhantomData;

use super::{Draft, Intent, Returning};
use crate::Result;
use crate::codec::{Entity, Found, TableModel, locking};
use crate::error::error;
use crate::expressions::roles::Writing;
use crate::expressions::{Condition, DynamoDocument, with_paths};
use crate::keys::{Arguments, parts};

/// What a [`Write`] does, as a type.
pub mod verb {
    /// Writes a whole entity.
    #[derive(Debug)]
    pub enum Put {}
    /// Changes some fields.
    #[derive(Debug)]
    pub enum Update {}
    /// Removes an entity.
    #[derive(Debug)]
    pub enum Delete {}
    /// Writes nothing.
    #[derive(Debug)]
    pub enum Check {}
}

/// A write `V` to the entity `E`, which returns an `R`: see [`Put`], [`Update`](crate::Update),
/// [`Delete`] and [`Check`].
///
/// It is encoded when it is built. Anything wrong with it is reported when it is sent.
#[must_use = "a request does nothing until it is sent"]
pub struct Write<E, V, R = ()> {
    pub(crate) draft: Result<Draft>,
    /// Makes the result from the entity that was asked back, if any.
    pub(crate) finish: fn(Option<Found<'_>>) -> Result<R>,
    marker: PhantomData<fn() -> (E, V)>,
}

/// A write of a whole entity, from `create`, `replace` or `upsert`.
pub type Put<E, R = ()> = Write<E, verb::Put, R>;

/// The removal of an entity, with its chunks and its unique values. A missing one is no error.
pub type Delete<E, R = ()> = Write<E, verb::Delete, R>;

/// A condition on an entity that a transaction does not write. The entity must exist, unless `when`
/// says what holds of it.
pub type Check<E> = Write<E, verb::Check>;

impl<E: Entity, V> Write<E, V> {
    pub(super) fn new(draft: Result<Draft>) -> Self {
        Self { draft, finish: |_| Ok(()), marker: PhantomData }
    }

    pub(super) fn by_key(arguments: Arguments<'_>, intent: Intent) -> Self {
        Self::new(E::model().key(&parts(arguments)).map(|key| Draft::new(E::model(), key, intent)))
    }

    fn returning<R>(self, which: Returning, finish: fn(Option<Found<'_>>) -> Result<R>) -> Write<E, V, R> {
        Write { draft: self.draft.map(|draft| Draft { returning: Some(which), ..draft }), finish, marker: PhantomData }
    }

    pub(super) fn returning_entity(self, which: Returning) -> Write<E, V, E> {
        self.returning(which, |found| {
            found
                .ok_or_else(|| error!(InvalidResponse, "the write was applied, but its response lacks the item"))?
                .entity()
        })
    }

    fn returning_any_old(self) -> Write<E, V, Option<E>> {
        self.returning(Returning::Old, |found| found.map(Found::entity).transpose())
    }
}

impl<E: Entity, V, R> Write<E, V, R> {
    pub(super) fn changed(self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Self {
        Self { draft: self.draft.and_then(|mut draft| change(&mut draft).map(|()| draft)), ..self }
    }

    /// Writes only if the stored entity passes a test. Several must all hold.
    pub fn when(self, test: impl for<'a> FnOnce(&'a E::Paths<'a, Writing>) -> Condition) -> Self
    where
        E: DynamoDocument,
    {
        self.changed(|draft| {
            let test = with_paths::<E, _, _>(test).0?;
            draft.condition = Some(Box::new(match draft.condition.take() {
                Some(earlier) => earlier.and(test),
                None => test,
            }));
            Ok(())
        })
    }

    /// Writes only if the stored entity has this version.
    pub fn if_version(self, version: impl Into<i128>) -> Self
    where
        E::Locking: locking::Locked,
    {
        self.changed(|draft| {
            draft.version = Some(version.into().to_string().into());
            Ok(())
        })
    }

    /// Sends the write under a transaction token, so that it can be sent again when its reply is
    /// lost. That costs twice the capacity, and spares most [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) errors.
    pub fn exactly_once(self) -> Self {
        self.changed(|draft| {
            draft.exactly_once = true;
            Ok(())
        })
    }
}

impl<E, V, R> Write<E, V, R> {
    /// Describes the request, offline: its operation, keys and expressions.
    pub fn explain(&self) -> String {
        explain(&self.draft)
    }
}

fn explain(draft: &Result<Draft>) -> String {
    super::explain::of(draft.as_ref().map_err(Clone::clone).and_then(super::explain::draft))
}

impl<E: Entity> Put<E> {
    /// Returns the entity as it was stored, with its new version and times. It costs nothing.
    pub fn returning_new(self) -> Put<E, E> {
        self.returning_entity(Returning::New)
    }

    /// Returns the entity that was overwritten.
    pub fn returning_old(self) -> Put<E, Option<E>> {
        self.returning_any_old()
    }
}

impl<E: Entity> Delete<E> {
    #[doc(hidden)]
    pub fn delete(arguments: Arguments<'_>) -> Self {
        Self::by_key(arguments, Intent::Delete)
    }

    /// Returns the entity that was removed.
    pub fn returning_old(self) -> Delete<E, Option<E>> {
        self.returning_any_old()
    }
}

impl<E: Entity> Check<E> {
    #[doc(hidden)]
    pub fn check(arguments: Arguments<'_>) -> Self {
        Self::by_key(arguments, Intent::Check)
    }
}

/// A write that a batch or a transaction takes: one that returns nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go into a batch or a transaction of writes",
    note = "they take `create`, `replace`, `upsert`, `update`, `delete` and `check`, without `returning_new` or `returning_old`"
)]
pub trait WriteRequest {
    /// The table that it writes.
    type Table: TableModel;

    /// Forgets its entity and its verb, so that one collection can hold writes of any kind.
    fn into_any(self) -> AnyWrite<Self::Table>;
}

#[diagnostic::do_not_recommend]
impl<E: Entity, V> WriteRequest for Write<E, V> {
    type Table = E::Table;

    fn into_any(self) -> AnyWrite<E::Table> {
        AnyWrite::new(self.draft)
    }
}

/// Any write to the table `T`.
#[must_use = "a request does nothing until it is sent"]
pub struct AnyWrite<T> {
    pub(crate) draft: Result<Draft>,
    table: PhantomData<fn() -> T>,
}

impl<T> AnyWrite<T> {
    pub(crate) fn new(draft: Result<Draft>) -> Self {
        Self { draft, table: PhantomData }
    }

    /// Describes the request, offline.
    pub fn explain(&self) -> String {
        explain(&self.draft)
    }
}

#[diagnostic::do_not_recommend]
impl<T: TableModel> WriteRequest for AnyWrite<T> {
    type Table = T;

    fn into_any(self) -> Self {
        self
    }
}

impl<T> Clone for AnyWrite<T> {
    fn clone(&self) -> Self {
        Self::new(self.draft.clone())
    }
}

impl<T> fmt::Debug for AnyWrite<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explain())
    }
}

impl<E, V, R> Clone for Write<E, V, R> {
    fn clone(&self) -> Self {
        Self { draft: self.draft.clone(), ..*self }
    }
}

impl<E, V, R> fmt::Debug for Write<E, V, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explain())
    }
}
