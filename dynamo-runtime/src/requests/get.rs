//! A read of one entity.

use std::fmt;
use std::marker::PhantomData;

use super::{DynamoProjection, Readable, View};
use crate::Result;
use crate::codec::{Entity, Found, Member, Model};
use crate::error::error;
use crate::keys::{Arguments, PrimaryKey, parts};

/// A read of one entity, of a projection of it or of one of its chunks, in the table `Of`.
///
/// `Entity::get(..)` makes one, and so do `get_<chunk>` and the look-up of a `unique` value.
#[must_use = "a request does nothing until it is sent"]
pub struct Get<T, Of = <T as Entity>::Table> {
    pub(crate) lookup: Result<Lookup>,
    pub(crate) decode: fn(Found<'_>) -> Result<Option<T>>,
    table: PhantomData<fn() -> Of>,
}

#[derive(Clone, Debug)]
pub(crate) struct Lookup {
    pub view: View,
    pub by: By,
    /// That of the item that is read first.
    pub key: PrimaryKey,
    pub consistent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum By {
    Head,
    /// One chunk, and no head.
    Chunk(usize),
    /// The marker of a unique value, which names the head.
    Marker(usize),
}

impl<T, Of> Get<T, Of> {
    fn new(model: &'static Model, by: By, key: Result<PrimaryKey>, decode: fn(Found<'_>) -> Result<Option<T>>) -> Self {
        let lookup =
            key.map(|key| Lookup { view: View::whole(model), by, key, consistent: matches!(by, By::Marker(_)) });
        Self { lookup, decode, table: PhantomData }
    }

    #[doc(hidden)]
    pub fn chunk<E: Entity>(
        chunk: usize,
        arguments: Arguments<'_>,
        decode: fn(Found<'_>) -> Result<Option<T>>,
    ) -> Self {
        let key = E::model().key(&parts(arguments)).and_then(|head| E::model().chunk_key(&head.borrowed(), chunk));
        Self::new(E::model(), By::Chunk(chunk), key, decode)
    }

    /// Reads what the last finished write left, at twice the cost.
    pub fn consistent(mut self) -> Self {
        if let Ok(lookup) = &mut self.lookup {
            lookup.consistent = true;
        }
        self
    }

    /// Describes the request, offline.
    pub fn explain(&self) -> String {
        super::explain::of(self.lookup.as_ref().map_err(Clone::clone).and_then(super::explain::lookup))
    }
}

impl<E: Entity, Of> Get<E, Of> {
    #[doc(hidden)]
    pub fn by_key(arguments: Arguments<'_>) -> Self {
        Self::new(E::model(), By::Head, E::model().key(&parts(arguments)), |found| found.entity().map(Some))
    }

    #[doc(hidden)]
    pub fn by_unique(unique: usize, arguments: Arguments<'_>) -> Self {
        let key = PrimaryKey::render(E::DESIGN, &E::DESIGN.marker_keys(unique), &parts(arguments)).and_then(|key| {
            key.ok_or_else(|| error!(InvalidKey, "`None` is not a unique value of {}", E::DESIGN.name))
        });
        Self::new(E::model(), By::Marker(unique), key, |found| found.entity().map(Some))
    }

    /// Fetches only the attributes and chunks that `P` names.
    pub fn select<P: DynamoProjection<Of = E>>(self) -> Get<P, Of> {
        let lookup = self.lookup.map(|lookup| Lookup { view: View::of::<P>(), ..lookup });
        Get { lookup, decode: |found| P::decode(found).map(Some), table: PhantomData }
    }

    /// Returns the entity in its table's enum, so that one batch can read entities of several types.
    pub fn any(self) -> Get<Of, Of>
    where
        Of: Readable,
        E::Table: Member<Of>,
    {
        Get { lookup: self.lookup, decode: |found| Of::decode(found).map(Some), table: PhantomData }
    }
}

impl<T, Of> Clone for Get<T, Of> {
    fn clone(&self) -> Self {
        Self { lookup: self.lookup.clone(), ..*self }
    }
}

impl<T, Of> fmt::Debug for Get<T, Of> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explain())
    }
}

impl Lookup {
    /// The key of each chunk that is read beside the first item.
    pub(crate) fn chunk_keys(&self) -> Result<Vec<(usize, PrimaryKey)>> {
        let chunks = self.view.chunks().filter(|_| self.by == By::Head);
        chunks.map(|chunk| Ok((chunk, self.view.model.chunk_key(&self.key.borrowed(), chunk)?))).collect()
    }

    /// A marker or a lone chunk is read whole.
    pub(crate) fn projection<'a>(lookups: impl IntoIterator<Item = &'a Self>) -> Option<Vec<String>> {
        View::projection(
            lookups
                .into_iter()
                .map(|lookup| if lookup.by == By::Head { lookup.view } else { View::whole(lookup.view.model) }),
            None,
        )
    }
}
