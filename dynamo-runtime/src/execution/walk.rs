//! A query or a scan, one request at a time.

use std::sync::Arc;

use super::Handle;
use crate::Result;
use crate::codec::wire::Attributes;
use crate::codec::{Claim, Found, Scratch};
use crate::keys::time::Instant;
use crate::keys::{Cover, KeyRef, Resume};
use crate::requests::{Body, Listing, Parameters, StartKey, Verb, View};
use crate::transport::Reply;

/// One result.
#[derive(Clone, Copy)]
pub(super) enum Hit<'a> {
    /// The position of its view in the listing, and its items.
    Entity(usize, Found<'a>),
    /// An item that no entity claims.
    Other(Attributes<'a>),
}

/// Takes results while their reply is being read.
pub(super) type Sink<'s> = dyn FnMut(Hit<'_>) -> Result<()> + Send + 's;

/// What an item is to a listing.
pub(super) enum Sorted {
    /// A selected head, of the view at this position.
    Head(usize),
    Chunk,
    Other,
    Unwanted,
}

/// What came of one request.
#[derive(Default)]
pub(super) struct Tally {
    pub given: usize,
    /// The key of the last result that was wanted, if the reply got that far.
    pub last: Option<StartKey>,
    /// Whether it had results beyond that.
    pub has_more: bool,
}

/// Gives a sink the results that are wanted, and no more.
pub(super) struct Giver<'a, 's> {
    listing: &'a Listing,
    sink: &'a mut Sink<'s>,
    wanted: usize,
    pub tally: Tally,
}

impl Giver<'_, '_> {
    pub(super) fn room(&self) -> usize {
        self.wanted - self.tally.given
    }

    #[inline]
    pub(super) fn give(&mut self, hit: Hit<'_>) -> Result<()> {
        let (Hit::Entity(_, Found { head: item, .. }) | Hit::Other(item)) = hit;
        match self.room() {
            0 => {
                self.tally.has_more = true;
                return Ok(());
            }
            1 => self.tally.last = self.listing.start_key(item),
            _ => {}
        }
        self.tally.given += 1;
        (self.sink)(hit)
    }
}

pub(super) struct Walk {
    pub handle: Arc<Handle>,
    pub listing: Listing,
    pub cover: Cover,
    /// The key of the last item that was read, while there is more to read.
    pub start: Option<StartKey>,
    pub is_done: bool,
    /// The items read and the results among them, so far.
    pub read: usize,
    matched: usize,
    /// The items read since the last reply that had a result.
    in_vain: usize,
}

impl Walk {
    pub(super) fn new(handle: Arc<Handle>, listing: Listing) -> Result<Self> {
        let start = listing.error.clone().map_or_else(|| listing.start(), Err)?;
        let cover = listing.cover();
        let is_done = cover == Cover::Nothing || listing.take == Some(0);
        let mut walk = Self { handle, is_done, cover, listing, start: None, read: 0, matched: 0, in_vain: 0 };
        if let Some(start) = start {
            walk.go_on_after(start);
        }
        Ok(walk)
    }

    /// The service refuses a start key outside the key condition, and one at the bound where the walk ends.
    fn go_on_after(&mut self, key: StartKey) {
        let sorted =
            self.listing.as_query().and_then(|query| Some((query.schema.sort?.kind, key.first()?, query.descending)));
        match sorted.map_or(Resume::Inside, |(kind, sort, descending)| self.cover.resume(kind, sort, descending)) {
            _ if key.is_empty() => self.is_done = true,
            Resume::Start => {}
            Resume::Inside => self.start = Some(key),
            Resume::Last if !self.listing.has_unique_keys() => {
                (self.cover, self.start) = (Cover::Exactly(key[0].clone()), Some(key));
            }
            Resume::Last | Resume::Past => self.is_done = true,
        }
    }

    /// How many items to read for this many results: as many as it has taken so far, and a margin.
    ///
    /// Results may stop coming, so each reply without one multiplies the next.
    pub(super) fn estimate(&self, wanted: usize) -> usize {
        let chunks = || self.listing.views.iter().flat_map(|view| view.model.design.chunks);
        let among_heads =
            chunks().filter(|chunk| self.holds_chunks() && self.cover.may_hold(chunk.sort.prefix)).count();
        let likely = match self.matched {
            0 => wanted.saturating_mul(1 + among_heads),
            matched => wanted.saturating_mul(self.read).div_ceil(matched).saturating_mul(3).div_ceil(2),
        };
        likely.max(self.in_vain.saturating_mul(8))
    }

    /// Whether chunks come in the same replies as their heads.
    pub(super) fn holds_chunks(&self) -> bool {
        self.listing.as_query().is_none_or(|query| query.index.is_none())
    }

    /// Sends the next request of a listing that is read to its end, or to its `take`.
    pub(super) async fn go_on(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let wanted = self.listing.take;
        let limit = wanted.map(|wanted| self.estimate(wanted)).into_iter().chain(self.listing.read_at_most).min();
        let tally = self.next(limit, wanted.unwrap_or(usize::MAX), sink).await?;
        self.listing.take = wanted.map(|wanted| wanted - tally.given);
        self.is_done |= self.listing.take == Some(0);
        Ok(())
    }

    /// Sends the next request, which reads at most `limit` items, and gives a sink its first `wanted` results.
    pub(super) async fn next(&mut self, limit: Option<usize>, wanted: usize, sink: &mut Sink<'_>) -> Result<Tally> {
        let (handle, now) = (&*self.handle, self.handle.transport.now());
        let mut page = self.listing.parameters(Parameters::new(Verb::Query, &handle.name), &self.cover);
        page.limit = limit.and_then(|limit| i32::try_from(limit.max(1)).ok()).map(i32::cast_unsigned);
        page.attributes = self.start.as_ref().map(|start| self.listing.start_members(start)).unwrap_or_default().into();

        let mut giver = Giver { listing: &self.listing, sink, wanted, tally: Tally::default() };
        let (read, last) = if self.listing.views.iter().any(|view| view.chunks().next().is_some()) {
            let reply = handle.read(self.listing.name, Body::Single(page)).await?;
            let (read, last) = self.extent(&reply)?;
            Box::pin(self.join(reply, last.as_ref(), now, &mut giver)).await?;
            (read, last)
        } else {
            let (mut scratch, mut given) = (Scratch::default(), Ok(()));
            let mut visit = |item: Attributes<'_>| {
                if given.is_ok() {
                    given = self.give(item, now, &mut scratch, &mut giver);
                }
            };
            let reply = handle.read_with(self.listing.name, Body::Single(page), Some(&mut visit)).await?;
            given.and_then(|()| self.extent(&reply))?
        };

        let tally = giver.tally;
        self.read = self.read.saturating_add(read);
        self.matched += tally.given;
        self.in_vain = if tally.given == 0 { self.in_vain.saturating_add(read) } else { 0 };
        self.start = None;
        match last {
            Some(last) => self.go_on_after(last),
            None => self.is_done = true,
        }
        Ok(tally)
    }

    /// How many items a reply read, and the key of the last if there are more.
    fn extent(&self, reply: &Reply) -> Result<(usize, Option<StartKey>)> {
        let last = reply.last_key().map(|key| self.listing.start_key(key).ok_or_else(|| self.handle.keyless()));
        Ok((usize::try_from(reply.items_read()).unwrap_or(usize::MAX), last.transpose()?))
    }

    /// Where no chunks are wanted, each item is a result or not by itself.
    #[inline]
    fn give(&self, head: Attributes<'_>, now: Instant, scratch: &mut Scratch, giver: &mut Giver<'_, '_>) -> Result<()> {
        match self.sort(head, now)? {
            Sorted::Head(position) => {
                scratch.arena.reset();
                let model = self.listing.views[position].model;
                giver.give(Hit::Entity(position, Found { model, head, chunks: &[], scratch }))
            }
            Sorted::Other => giver.give(Hit::Other(head)),
            Sorted::Chunk | Sorted::Unwanted => Ok(()),
        }
    }

    #[inline]
    pub(super) fn sort(&self, item: Attributes<'_>, now: Instant) -> Result<Sorted> {
        let key = item.key(self.handle.design.primary).ok_or_else(|| self.handle.keyless())?;
        let mut views = self.listing.views.iter().enumerate();
        Ok(match views.find_map(|(position, view)| Some((position, view, view.model.claim(&key)?))) {
            Some((position, view, Claim::Head)) if self.selects(*view, item, now) => Sorted::Head(position),
            Some((.., Claim::Chunk(_))) => Sorted::Chunk,
            None if self.listing.keeps_other && !self.is_marker(&key) => Sorted::Other,
            _ => Sorted::Unwanted,
        })
    }

    pub(super) fn selects(&self, view: View, head: Attributes<'_>, now: Instant) -> bool {
        !view.model.is_expired(head, now) && self.listing.as_query().is_none_or(|query| query.holds(view.model, head))
    }

    fn is_marker(&self, key: &KeyRef<'_>) -> bool {
        self.listing.views.iter().any(|view| key.marker_of(view.model.design).is_some())
    }
}
