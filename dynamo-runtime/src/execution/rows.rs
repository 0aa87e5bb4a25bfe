//! Entities that have been read and are not yet decoded.

use crate::Result;
use crate::codec::wire::Attributes;
use crate::codec::{Found, Model, Scratch};
use crate::requests::{Readable, View};
use crate::transport::Reply;

/// The replies that hold some entities' items.
#[derive(Default)]
pub(crate) struct Store(Vec<Reply>);

/// An item in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    reply: usize,
    item: usize,
}

/// The items of one entity.
#[derive(Debug)]
pub(crate) struct Row {
    pub view: View,
    pub head: Spot,
    /// By position, and empty for an entity without chunks.
    pub chunks: Vec<Option<Spot>>,
}

/// One result of a query or a scan.
#[derive(Debug)]
pub(crate) enum Hit {
    /// The position of its view in the listing, and its items.
    Entity(usize, Row),
    /// An item that no entity claims.
    Other(Spot),
}

impl Hit {
    pub(super) fn spot(&self) -> Spot {
        match self {
            Self::Entity(_, row) => row.head,
            Self::Other(spot) => *spot,
        }
    }
}

impl Row {
    pub(super) fn new(view: View, head: Spot) -> Self {
        Self { view, head, chunks: vec![None; view.model.design.chunks.len()] }
    }

    pub(super) fn model(&self) -> &'static Model {
        self.view.model
    }
}

impl Store {
    /// Keeps a reply, and gives its items, gaps included.
    pub(super) fn keep(&mut self, reply: Reply) -> impl Iterator<Item = Option<(Spot, Attributes<'_>)>> {
        self.0.push(reply);
        let reply = self.0.len() - 1;
        self.0[reply].items().iter().enumerate().map(move |(item, found)| Some((Spot { reply, item }, (*found)?)))
    }

    pub(crate) fn item(&self, spot: Spot) -> Attributes<'_> {
        self.0[spot.reply].items()[spot.item].unwrap_or_default()
    }

    pub(crate) fn decode<T>(&self, row: &Row, scratch: &mut Scratch, decode: impl FnOnce(Found<'_>) -> T) -> T {
        scratch.arena.reset();
        let chunks =
            scratch.arena.alloc_slice_fill_iter(row.chunks.iter().map(|spot| spot.map(|spot| self.item(spot))));
        decode(Found { model: row.model(), head: self.item(row.head), chunks, scratch })
    }

    /// `None` for an unclaimed item that `T` has no place for.
    pub(super) fn read<T: Readable>(&self, hit: &Hit, scratch: &mut Scratch) -> Option<Result<T>> {
        match hit {
            Hit::Entity(_, row) => Some(self.decode(row, scratch, T::decode)),
            Hit::Other(spot) => T::OTHER.map(|other| Ok(other(self.item(*spot).to_sdk()))),
        }
    }
}
