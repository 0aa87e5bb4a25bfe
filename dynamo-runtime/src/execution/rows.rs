//! Entities that have been read and are not yet decoded.

use crate::codec::wire::Attributes;
use crate::codec::{Found, Model, Scratch};
use crate::requests::View;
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
}
