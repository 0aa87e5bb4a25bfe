//! The ends of a query or a scan: `all`, `first`, `count`, `page` and `stream`.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::stream::{self, BoxStream, Stream, StreamExt as _, TryStreamExt as _};
use serde::{Deserialize, Serialize};

use super::walk::{Hit, Sink, Walk};
use super::{Handle, Table};
use crate::Result;
use crate::codec::Member;
use crate::design::limits;
use crate::error::error;
use crate::requests::{Collection, Cursor, DynamoCollection, Listing, ReadRequest, Readable, Source, View};

/// Some results, and where the rest are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page<T> {
    /// As many as were asked for, unless this is the last page or `read_at_most` cut it short.
    pub items: Vec<T>,
    /// What to pass to `after` for the next page. The last page has none.
    pub next: Option<Cursor>,
}

/// The same for a collection, whose members hold the page's entities between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CollectionPage<C> {
    /// The entities of this page.
    pub items: C,
    /// What to pass to `after` for the next page. The last page has none.
    pub next: Option<Cursor>,
}

/// Sends a query or a scan. Every [`ReadRequest`] has these.
///
/// ```
#[doc = example!(start)]
///
/// Batch::write((1..=5).map(|number| order(number).upsert())).send(&orders).await?;
/// assert_eq!(Order::query("ann").number_in(2..=4).all(&orders).await?.len(), 3);
/// assert_eq!(Order::query("ann").filter(|o| o.total.gt(10)).count(&orders).await?, 0);
/// let latest = Order::query("ann").descending().first(&orders).await?;
/// assert_eq!(latest.map(|order| order.number), Some(5));
#[doc = example!(end)]
/// ```
pub trait Fetch: ReadRequest {
    /// Every result, from however many pages.
    fn all<D>(self, table: &Table<D>) -> impl Future<Output = Result<Vec<Self::Item>>> + Send + use<Self, D>
    where
        Self::Table: Member<D>,
    {
        collect(pages(&table.handle, self.into_listing(), decode))
    }

    /// The first result, reading as little as it takes.
    fn first<D>(self, table: &Table<D>) -> impl Future<Output = Result<Option<Self::Item>>> + Send + use<Self, D>
    where
        Self::Table: Member<D>,
    {
        let listing = self.into_listing();
        let all =
            collect(pages(&table.handle, Listing { take: Some(listing.take.unwrap_or(1).min(1)), ..listing }, decode));
        async { Ok(all.await?.pop()) }
    }

    /// The number of results. It is billed as reading them, though only their keys are sent.
    fn count<D>(self, table: &Table<D>) -> impl Future<Output = Result<usize>> + Send + use<Self, D>
    where
        Self::Table: Member<D>,
    {
        let mut listing = self.into_listing();
        listing.views.iter_mut().for_each(|view| *view = View::keys(view.model));
        pages(&table.handle, listing, |_| Some(()))
            .try_fold(0, |count, page| std::future::ready(Ok(count + page.len())))
    }

    /// The next `size` results. A page is full unless it is the last, which has no `next`.
    fn page<D>(
        self,
        table: &Table<D>,
        size: usize,
    ) -> impl Future<Output = Result<Page<Self::Item>>> + Send + use<Self, D>
    where
        Self::Table: Member<D>,
    {
        let (handle, listing) = (Arc::clone(&table.handle), self.into_listing());
        async move {
            let mut items = Vec::new();
            let next =
                page(handle, listing, size, &mut |hit| decode(hit).transpose().map(|item| items.extend(item))).await?;
            Ok(Page { items, next })
        }
    }

    /// Every result, one at a time. A page is read only when the one before it is used up.
    fn stream<D>(self, table: &Table<D>) -> Results<Self::Item>
    where
        Self::Table: Member<D>,
    {
        let mut listing = self.into_listing();
        if listing.has_chunks_apart() {
            // A megabyte of small heads can have gigabytes of chunks.
            listing.read_at_most = Some(listing.read_at_most.unwrap_or(usize::MAX).min(limits::BATCH_GETS));
        }
        Results { pages: pages(&table.handle, listing, decode), page: Vec::new().into_iter() }
    }
}

impl<R: ReadRequest> Fetch for R {}

impl<C: DynamoCollection> Collection<C> {
    /// The whole collection, from however many pages.
    pub async fn send<D>(self, table: &Table<D>) -> Result<C>
    where
        C::Table: Member<D>,
    {
        let (mut walk, mut collection) = (Walk::new(Arc::clone(&table.handle), self.0)?, C::empty());
        while !walk.is_done {
            walk.go_on(&mut |hit| insert(&mut collection, hit)).await?;
        }
        Ok(collection)
    }

    /// The next `size` entities, of whichever members they are.
    pub async fn page<D>(self, table: &Table<D>, size: usize) -> Result<CollectionPage<C>>
    where
        C::Table: Member<D>,
    {
        let mut items = C::empty();
        let next = page(Arc::clone(&table.handle), self.0, size, &mut |hit| insert(&mut items, hit)).await?;
        Ok(CollectionPage { items, next })
    }
}

/// The [`Stream`] of a query or a scan. An item that does not decode is an error, and the stream goes on.
#[must_use = "a stream does nothing until it is polled"]
pub struct Results<T> {
    pages: Pages<Result<T>>,
    page: std::vec::IntoIter<Result<T>>,
}

impl<T> Results<T> {
    /// The next result, with no need for a stream crate.
    pub async fn try_next(&mut self) -> Result<Option<T>> {
        self.next().await.transpose()
    }
}

impl<T> Stream for Results<T> {
    type Item = Result<T>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        let this = self.get_mut();
        loop {
            if let Some(result) = this.page.next() {
                return Poll::Ready(Some(result));
            }
            this.page = Vec::new().into_iter();
            match std::task::ready!(this.pages.poll_next_unpin(context)) {
                Some(Ok(page)) => this.page = page.into_iter(),
                Some(Err(error)) => return Poll::Ready(Some(Err(error))),
                None => return Poll::Ready(None),
            }
        }
    }
}

/// No result is ever pinned.
impl<T> Unpin for Results<T> {}

impl<T> fmt::Debug for Results<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").finish_non_exhaustive()
    }
}

type Pages<T> = BoxStream<'static, Result<Vec<T>>>;

/// The most segments that are in flight at once.
const SEGMENTS_AT_ONCE: usize = 64;

/// What `read` makes of the results of each request, as they are asked for, up to the listing's `take`.
fn pages<T: Send + 'static>(handle: &Arc<Handle>, listing: Listing, read: fn(Hit<'_>) -> Option<T>) -> Pages<T> {
    let handle = Arc::clone(handle);
    let Some(count) = listing.parallel_segments() else { return follow(handle, listing, read) };
    let take = listing.take.unwrap_or(usize::MAX);
    let segments = stream::iter(0..count).map(move |which| {
        let source = Source::Scan { segment: Some((which, count)), parallel: 1 };
        follow(Arc::clone(&handle), Listing { source, ..listing.clone() }, read)
    });
    first_of(segments.flatten_unordered(SEGMENTS_AT_ONCE).boxed(), take)
}

/// The same for a query or for one segment.
fn follow<T: Send + 'static>(handle: Arc<Handle>, listing: Listing, read: fn(Hit<'_>) -> Option<T>) -> Pages<T> {
    let next = move |walk: Result<Walk>| async move {
        let (mut walk, mut page) = (walk?, Vec::new());
        if walk.is_done {
            return Ok(None);
        }
        let mut keep = |hit: Hit<'_>| {
            page.extend(read(hit));
            Ok(())
        };
        walk.go_on(&mut keep).await?;
        Ok(Some((page, Ok(walk))))
    };
    stream::try_unfold(Walk::new(handle, listing), next).boxed()
}

/// Ends after this many results.
fn first_of<T: Send + 'static>(pages: Pages<T>, wanted: usize) -> Pages<T> {
    let next = |(mut pages, wanted): (Pages<T>, usize)| async move {
        let Some(mut page) = (if wanted > 0 { pages.try_next().await? } else { None }) else { return Ok(None) };
        page.truncate(wanted);
        let wanted = wanted - page.len();
        Ok(Some((page, (pages, wanted))))
    };
    stream::try_unfold((pages, wanted), next).boxed()
}

/// Reads one result more than the page holds, since only that shows whether it is the last. A page
/// that has room for all of a `take` is the last anyway.
async fn page(handle: Arc<Handle>, listing: Listing, size: usize, sink: &mut Sink<'_>) -> Result<Option<Cursor>> {
    if size == 0 {
        return Err(error!(InvalidRequest, "a page of {} must have room for a result", listing.name));
    }
    let budget = listing.read_at_most.unwrap_or(usize::MAX);
    let taken = listing.take.filter(|take| *take <= size);
    let (mut wanted, beyond) = taken.map_or((size, 1), |take| (take, 0));
    let (mut walk, mut last) = (Walk::new(handle, listing)?, None);
    while !walk.is_done && (wanted > 0 || taken.is_none()) {
        if walk.read >= budget {
            return Ok(walk.start.take().map(|key| walk.listing.cursor(key)));
        }
        let limit = walk.estimate(wanted.saturating_add(beyond)).min(budget - walk.read);
        let tally = walk.next(Some(limit), wanted, sink).await?;
        (wanted, last) = (wanted - tally.given, tally.last.or(last));
        if tally.has_more && taken.is_none() {
            return Ok(last.map(|key| walk.listing.cursor(key)));
        }
    }
    Ok(None)
}

async fn collect<T>(mut pages: Pages<Result<T>>) -> Result<Vec<T>> {
    // The first page is collected where it stands, and is often the only one.
    let mut items: Vec<T> = pages.try_next().await?.unwrap_or_default().into_iter().collect::<Result<_>>()?;
    while let Some(page) = pages.try_next().await? {
        items.reserve(page.len());
        page.into_iter().try_for_each(|item| item.map(|item| items.push(item)))?;
    }
    Ok(items)
}

/// `None` for an unclaimed item that `T` has no place for.
fn decode<T: Readable>(hit: Hit<'_>) -> Option<Result<T>> {
    match hit {
        Hit::Entity(_, found) => Some(T::decode(found)),
        Hit::Other(item) => T::OTHER.map(|other| Ok(other(item.to_sdk()))),
    }
}

fn insert<C: DynamoCollection>(collection: &mut C, hit: Hit<'_>) -> Result<()> {
    if let Hit::Entity(member, found) = hit { collection.insert(member, found) } else { Ok(()) }
}
