//! A query or a scan, one request at a time.

use std::collections::HashMap;
use std::sync::Arc;

use super::Handle;
use super::items::Reading;
use super::rows::{Hit, Row, Spot, Store};
use crate::Result;
use crate::codec::Claim;
use crate::codec::wire::Attributes;
use crate::expressions::Expr;
use crate::keys::time::Instant;
use crate::keys::{Cover, KeyRef, Resume};
use crate::requests::{Body, Listing, Parameters, StartKey, Verb, View};

/// The results of one request.
#[derive(Default)]
pub(crate) struct Answer {
    pub store: Store,
    pub hits: Vec<Hit>,
    /// Whether the reply had more results than were wanted.
    pub has_more: bool,
}

pub(crate) struct Walk {
    handle: Arc<Handle>,
    pub listing: Listing,
    cover: Cover,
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
    pub(crate) fn new(handle: Arc<Handle>, listing: Listing) -> Result<Self> {
        let start = listing.error.clone().map_or_else(|| listing.start(), Err)?;
        let cover = listing.cover();
        let is_done = cover == Cover::Nothing;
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
    fn holds_chunks(&self) -> bool {
        self.listing.as_query().is_none_or(|query| query.index.is_none())
    }

    /// Sends the next request, which reads at most `limit` items. Only the first `wanted` results are kept.
    pub(super) async fn next(&mut self, limit: Option<usize>, wanted: usize) -> Result<Answer> {
        let handle = Arc::clone(&self.handle);
        let mut page = self.listing.parameters(Parameters::new(Verb::Query, &handle.name), &self.cover);
        page.limit = limit.and_then(|limit| i32::try_from(limit.max(1)).ok()).map(i32::cast_unsigned);
        page.attributes = self.start.as_ref().map(|start| self.listing.start_members(start)).unwrap_or_default().into();
        let reply = handle.read(self.listing.name, Body::Single(page)).await?;

        let stretch = (
            self.start.take(),
            reply.last_key().map(|key| self.listing.start_key(key).ok_or_else(|| handle.keyless())).transpose()?,
        );
        let read = usize::try_from(reply.items_read()).unwrap_or(usize::MAX);
        let (mut page, now, mut chunks) = (Answer::default(), handle.transport.now(), Vec::new());
        page.hits.reserve(reply.items().len());
        for (spot, item) in page.store.keep(reply).flatten() {
            let key = item.key(handle.design.primary).ok_or_else(|| handle.keyless())?;
            match self
                .listing
                .views
                .iter()
                .enumerate()
                .find_map(|(position, view)| Some((position, *view, view.model.claim(&key)?)))
            {
                Some((position, view, Claim::Head)) if self.selects(view, item, now) => {
                    page.hits.push(Hit::Entity(position, Row::new(view, spot)));
                }
                Some((.., Claim::Chunk(_))) => chunks.push(spot),
                None if self.listing.keeps_other && !self.is_marker(&key) => page.hits.push(Hit::Other(spot)),
                _ => {}
            }
        }
        self.read = self.read.saturating_add(read);
        self.matched += page.hits.len();
        self.in_vain = if page.hits.is_empty() { self.in_vain.saturating_add(read) } else { 0 };
        if self.listing.views.iter().any(|view| view.chunks().next().is_some()) {
            // An entity that is read again may drop out, and the next then takes its place.
            let mut heads = std::mem::take(&mut page.hits).into_iter();
            while page.hits.len() < wanted && heads.len() > 0 {
                let mut some = heads.by_ref().take(wanted - page.hits.len()).collect();
                Box::pin(self.add_chunks(&mut page.store, &mut some, &chunks, &stretch, now)).await?;
                page.hits.append(&mut some);
            }
            page.has_more = heads.len() > 0;
        } else {
            page.has_more = page.hits.len() > wanted;
            page.hits.truncate(wanted);
        }
        match stretch.1 {
            Some(last) => self.go_on_after(last),
            None => self.is_done = true,
        }
        Ok(page)
    }

    fn selects(&self, view: View, head: Attributes<'_>, now: Instant) -> bool {
        !view.model.is_expired(head, now) && self.listing.as_query().is_none_or(|query| query.holds(view.model, head))
    }

    fn is_marker(&self, key: &KeyRef<'_>) -> bool {
        let designs = self.listing.views.iter().map(|view| view.model.design);
        designs.into_iter().any(|design| (0..design.uniques.len()).any(|unique| key.fits(&design.marker_keys(unique))))
    }

    /// Gives each entity its chunks: from the same reply where they are in it, and the rest in one batch.
    async fn add_chunks(
        &self,
        store: &mut Store,
        hits: &mut Vec<Hit>,
        seen: &[Spot],
        stretch: &(Option<StartKey>, Option<StartKey>),
        now: Instant,
    ) -> Result<()> {
        let (handle, mut missing) = (&*self.handle, Vec::new());
        {
            let key_of = |spot| store.item(spot).key(handle.design.primary).ok_or_else(|| handle.keyless());
            let seen = seen
                .iter()
                .filter(|_| self.holds_chunks())
                .map(|spot| Ok((key_of(*spot)?, *spot)))
                .collect::<Result<HashMap<_, _>>>()?;
            for (position, hit) in hits.iter_mut().enumerate() {
                let Hit::Entity(_, row) = hit else { continue };
                for chunk in row.view.chunks() {
                    let key = row.model().chunk_key(&key_of(row.head)?, chunk)?;
                    row.chunks[chunk] = seen.get(&key.borrowed()).copied();
                    if row.chunks[chunk].is_none() && !self.has_passed(&key.sort, stretch) {
                        missing.push((position, chunk, key));
                    }
                }
            }
        }
        let projection = View::projection(self.listing.views.iter().copied(), None);
        let reading = Reading {
            entity: self.listing.name,
            consistent: self.listing.consistent,
            projection: projection.as_deref(),
        };
        let keys: Vec<_> = missing.iter().map(|(.., key)| key).collect();
        for ((position, chunk, _), spot) in missing.iter().zip(handle.read_items(store, &keys, reading).await?) {
            if let Hit::Entity(_, row) = &mut hits[*position] {
                row.chunks[*chunk] = spot;
            }
        }
        self.mend(store, hits, now).await
    }

    /// Whether the reply went over this sort key, so that an item there would be in it.
    fn has_passed(&self, sort: &str, (first, last): &(Option<StartKey>, Option<StartKey>)) -> bool {
        let Some(query) = self
            .listing
            .as_query()
            .filter(|_| self.holds_chunks() && matches!(self.listing.filter, Expr::Constant(true)))
        else {
            return false;
        };
        let is_before = |end: &Option<StartKey>| Some((sort < end.as_ref()?.first()?.as_str()) != query.descending);
        self.cover.place(crate::design::KeyType::Text, sort).is_eq()
            && is_before(first) != Some(true)
            && first.as_ref().and_then(|key| key.first()).is_none_or(|first| first != sort)
            && is_before(last) != Some(false)
    }

    /// An entity that is read again may be gone, or no longer be one that was asked for.
    async fn mend(&self, store: &mut Store, hits: &mut Vec<Hit>, now: Instant) -> Result<()> {
        let split = |hit| match hit {
            Hit::Entity(position, row) => (Ok((position, row.head)), Some(row)),
            Hit::Other(spot) => (Err(spot), None),
        };
        let (places, mut rows): (Vec<_>, Vec<_>) = hits.drain(..).map(split).unzip();
        for position in self.handle.mend(store, &mut rows).await? {
            let place = |spot| {
                (
                    self.listing.start_key(store.item(spot)),
                    self.listing.as_query().map(|query| store.item(spot).key(query.schema)),
                )
            };
            rows[position].take_if(|row| {
                let (head, has_moved) =
                    (store.item(row.head), places[position].is_ok_and(|(_, before)| place(before) != place(row.head)));
                has_moved
                    || !self.selects(row.view, head, now)
                    || !self.listing.filter.holds(head, &bumpalo::Bump::new())
            });
        }
        let joined = places.into_iter().zip(rows).filter_map(|(place, row)| match place {
            Ok((position, _)) => Some(Hit::Entity(position, row?)),
            Err(spot) => Some(Hit::Other(spot)),
        });
        hits.extend(joined);
        Ok(())
    }
}
