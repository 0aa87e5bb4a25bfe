//! Joins the heads in a page to their chunks.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::items::read_items;
use super::limiter::{RawResult, ResultLimiter};
use super::responses::ItemId;
use super::torn::reread_torn;
use super::{FetchedEntities, FetchedEntity, Paginator, Responses};
use crate::Result;
use crate::design::ScalarType;
use crate::execution::TableHandle;
use crate::keys::KeySplit;
use crate::keys::time::WallTime;
use crate::mapping::{DecodeBuffers, StoredEntity};
use crate::plan::{ItemRange, ItemUse, KeyRead, ReadSpec, StartKey};
use crate::transport::Response;
use crate::value::AttributesRef;

/// The join for one page. The paginator is still at the start of that page.
pub(super) struct ChunkJoin<'a> {
    pub handle: &'a TableHandle,
    pub read: &'a ReadSpec,
    pub paginator: &'a Paginator,
    /// The key at which the page ends, if more follows.
    pub last_key: Option<&'a StartKey>,
    pub now: WallTime,
}

/// An item that takes a place among the results, and what it is.
type PageResult = (ItemId, ItemUse);

impl ChunkJoin<'_> {
    pub(super) async fn run(self, page: Response, limiter: &mut ResultLimiter<'_, '_>) -> Result<()> {
        let mut responses = Responses::new(self.handle);
        let mut results: Vec<PageResult> = Vec::new();
        let mut chunks = Vec::new();
        for id in responses.keep(page).into_iter().flatten() {
            match self.read.use_of(responses.item(id), &responses.key_of(id)?, self.now, &DecodeBuffers::default()) {
                ItemUse::Chunk if self.read.index.is_none() => chunks.push(id),
                ItemUse::Chunk | ItemUse::None => {}
                result => results.push((id, result)),
            }
        }
        // Only the results that are wanted are joined. One that is read again may drop out, and makes room for more.
        let mut rest = results.as_slice();
        while let Some(wanted @ [_, ..]) = rest.split_off(..limiter.room().min(rest.len())) {
            let mut entities = self.with_chunks(&mut responses, wanted, &chunks).await?;
            let reread: BTreeSet<_> = reread_torn(&mut responses, &mut entities).await?.into_iter().collect();

            for (at, ((id, item_use), entity)) in wanted.iter().zip(&entities).enumerate() {
                match (item_use, entity) {
                    (ItemUse::Result(position), Some(entity)) if !reread.contains(&at) => {
                        limiter.offer(RawResult::Entity(
                            *position,
                            StoredEntity { index: self.read.index, ..responses.entity(entity) },
                        ))?;
                    }
                    (ItemUse::Result(position), Some(entity)) => {
                        match self.is_still_a_result(&responses, *id, entity) {
                            Ok(true) => limiter.offer(RawResult::Entity(*position, responses.entity(entity)))?,
                            Ok(false) => {}
                            Err(error) => limiter.offer_unreadable(responses.item(*id), error)?,
                        }
                    }
                    (ItemUse::UnclaimedResult, _) => limiter.offer(RawResult::Unclaimed(responses.item(*id)))?,
                    (ItemUse::Unreadable(error), _) => limiter.offer_unreadable(responses.item(*id), error.clone())?,
                    _ => {}
                }
            }
        }
        limiter.outcome.has_more = !rest.is_empty();
        Ok(())
    }

    /// Gives each entity its chunks: those that are in the page, and the rest from one batch.
    async fn with_chunks(
        &self,
        responses: &mut Responses<'_>,
        results: &[PageResult],
        in_page: &[ItemId],
    ) -> Result<FetchedEntities> {
        let read = self.read;
        let fetched = |(id, item_use): &PageResult| match item_use {
            ItemUse::Result(position) => Some(FetchedEntity::new(read.projections[*position], *id)),
            _ => None,
        };
        let mut entities: Vec<_> = results.iter().map(fetched).collect();
        let by_key = responses.by_key(in_page)?;
        let mut missing = Vec::new();
        let mut keys = Vec::new();
        for FetchedEntity { projection, head, chunks } in entities.iter_mut().flatten() {
            let head = responses.key_of(*head)?;
            for (chunk, place) in chunks.iter_mut().enumerate().filter(|(chunk, _)| projection.wants_chunk(*chunk)) {
                let key = projection.model.chunk_key(&head, &KeySplit::default(), chunk)?;
                *place = by_key.get(&key.borrowed()).copied();
                if place.is_none() && !self.page_would_hold(&key.sort) {
                    missing.push(place);
                    keys.push(Cow::Owned(key));
                }
            }
        }
        let attributes = read.attributes(None);
        let batch = KeyRead {
            entity: read.name,
            table: read.table,
            keys,
            consistent: read.consistent,
            attributes,
            range: None,
        };
        for (place, item) in missing.into_iter().zip(read_items(responses, &batch).await?) {
            *place = item;
        }
        Ok(entities)
    }

    /// Whether the page went over this sort key without a filter, so that an item under that key would be in it.
    fn page_would_hold(&self, sort_key: &str) -> bool {
        let ItemRange::Partition { sort, descending, .. } = &self.paginator.spec.range else { return false };
        let comes_after = |end: Option<&StartKey>| {
            let order = sort_key.cmp(end?.first()?);
            Some(if *descending { order.is_lt() } else { order.is_gt() })
        };
        self.read.index.is_none()
            && !self.read.has_filter()
            && sort.locate(ScalarType::Text, sort_key).is_eq()
            && comes_after(self.paginator.start_key()) != Some(false)
            && comes_after(self.last_key) != Some(true)
    }

    /// An entity that was read again may have moved in the index, or may no longer be one that was asked for.
    fn is_still_a_result(&self, responses: &Responses<'_>, first_read: ItemId, entity: &FetchedEntity) -> Result<bool> {
        let head = responses.item(entity.head);
        let key = |item: AttributesRef<'_>| item.key_texts(self.paginator.spec.schema().attributes());
        Ok(key(head) == key(responses.item(first_read))
            && self.read.filter.sent.holds(&head.copied())
            && self.read.selects(responses.head(entity.projection.model, entity.head), self.now)?)
    }
}
