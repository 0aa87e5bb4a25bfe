//! Turns the pages of a query or a scan into results, and decides how many items each page should read.

use std::sync::Arc;

use super::Paginator;
use super::join::ChunkJoin;
use super::limiter::{PageOutcome, RawResult, ResultLimiter, ResultSink};
use crate::Result;
use crate::execution::TableHandle;
use crate::mapping::{DecodeBuffers, StoredEntity};
use crate::plan::{Cursor, ItemRange, ItemUse, ReadSpec, StartKey};
use crate::value::AttributesRef;

/// A query or a scan that is under way.
pub(super) struct ResultReader {
    handle: Arc<TableHandle>,
    read: ReadSpec,
    paginator: Paginator,
    stats: PageStats,
}

/// Totals of the pages so far.
#[derive(Default)]
struct PageStats {
    items_read: usize,
    results: usize,
    /// The items that were read since the last page that had a result.
    items_without_result: usize,
}

impl ResultReader {
    /// There is no reader where the read is known to have no results.
    pub(super) fn new(handle: Arc<TableHandle>, read: ReadSpec) -> Result<Option<Self>> {
        let spec = read.page_spec()?;
        let start = read.after.as_ref().map(|cursor| handle.cursors.start_key(&spec, cursor)).transpose()?;
        let paginator = (!spec.is_empty()).then(|| Paginator::new(spec, start));
        Ok(paginator.map(|paginator| Self { handle, read, paginator, stats: PageStats::default() }))
    }

    /// How many results the read's `take` still allows.
    fn still_wanted(&self) -> Option<usize> {
        self.read.take.map(|take| take - self.stats.results)
    }

    pub(super) fn is_done(&self) -> bool {
        self.paginator.is_done() || self.still_wanted() == Some(0)
    }

    /// Sends the next request of a read that goes on to its end, or to its `take`.
    pub(super) async fn read_more(&mut self, sink: &mut ResultSink<'_>) -> Result<()> {
        let wanted = self.still_wanted();
        let limit = wanted.map(|wanted| self.items_needed_for(wanted)).into_iter().chain(self.read.read_at_most).min();
        self.request(limit, wanted.unwrap_or(usize::MAX), sink).await.map(drop)
    }

    /// Reads the caller's page of `size` results, and returns the cursor for the next page if there is one.
    ///
    /// It reads one result more than the page holds, since only that shows whether the page is the last. A page that
    /// has room for all of a `take` is the last anyway.
    pub(super) async fn fill_callers_page(
        handle: Arc<TableHandle>,
        read: ReadSpec,
        size: usize,
        sink: &mut ResultSink<'_>,
    ) -> Result<Option<Cursor>> {
        if size == 0 {
            bail!(InvalidRequest, "a page of {} must have room for a result", read.name);
        }
        handle.cursors.check_page(&read)?;
        let budget = read.read_at_most.unwrap_or(usize::MAX);
        let is_last = read.take.is_some_and(|take| take <= size);
        let size = read.take.map_or(size, |take| take.min(size));
        let Some(mut reader) = Self::new(handle, read)? else { return Ok(None) };
        let (mut last_wanted, mut skipped_ahead) = (None, 0);
        while !reader.is_done() && reader.stats.items_read < budget {
            let wanted = size - reader.stats.results;
            let limit =
                reader.items_needed_for(wanted.saturating_add((!is_last).into())).min(budget - reader.stats.items_read);
            let outcome = reader.request(Some(limit), wanted, sink).await?;
            last_wanted = outcome.last_wanted.or(last_wanted);
            skipped_ahead += outcome.skipped_ahead;
            if outcome.has_more && !is_last {
                return reader.cursor_after(last_wanted);
            }
        }
        // No later page reaches the items that were passed over after the last result, so they count here.
        reader.report_skipped(if is_last { 0 } else { skipped_ahead });
        reader.cursor_after(reader.paginator.start_key().filter(|_| !reader.is_done()).cloned())
    }

    fn report_skipped(&self, skipped: u64) {
        if skipped > 0 {
            tracing::warn!(table = self.handle.name, entity = self.read.name, skipped, "passed over unreadable items");
            self.handle.transport.meters.iter().for_each(|meter| meter.add_skipped(skipped));
        }
    }

    fn cursor_after(&self, key: Option<StartKey>) -> Result<Option<Cursor>> {
        key.map(|key| self.handle.cursors.cursor(&self.paginator.spec, key)).transpose()
    }

    /// Estimates how many items must be read for this many results: as many as it has taken so far, and a margin.
    ///
    /// The results may have stopped coming, so each page without one makes the next several times larger.
    fn items_needed_for(&self, wanted: usize) -> usize {
        let PageStats { items_read, results, items_without_result } = self.stats;
        let is_among_heads = |prefix| match &self.paginator.spec.range {
            _ if self.read.index.is_some() => false,
            ItemRange::Partition { sort, .. } => sort.may_hold_prefix(prefix),
            ItemRange::Scan(_) => true,
        };
        let chunks = self.read.projections.iter().flat_map(|projection| projection.model.design.chunks);
        let likely = match results {
            0 => wanted.saturating_mul(1 + chunks.filter(|chunk| is_among_heads(chunk.sort.prefix)).count()),
            _ => wanted.saturating_mul(items_read).div_ceil(results).saturating_mul(3).div_ceil(2),
        };
        likely.max(items_without_result.saturating_mul(8))
    }

    /// Sends one request, which reads at most `limit` items, and gives the first `wanted` results to the sink.
    async fn request(&mut self, limit: Option<usize>, wanted: usize, sink: &mut ResultSink<'_>) -> Result<PageOutcome> {
        let Self { handle, read, paginator, stats } = self;
        let now = handle.transport.now();
        let mut limiter = ResultLimiter {
            spec: &paginator.spec,
            sink,
            wanted,
            skips_unreadable: read.skips_unreadable,
            outcome: PageOutcome::default(),
        };
        let (items_read, last_key) = if read.projections.iter().any(|projection| projection.has_chunks()) {
            let (response, last_key) = paginator.peek_page(handle, limit, None).await?;
            let items_read = response.items_read();
            let join = ChunkJoin { handle, read, paginator, last_key: last_key.as_ref(), now };
            Box::pin(join.run(response, &mut limiter)).await?;
            (items_read, last_key)
        } else {
            // Without chunks each item stands alone, so it is decoded as soon as it has been parsed.
            let mut buffers = DecodeBuffers::default();
            let mut offer = |item: AttributesRef<'_>| {
                buffers.arena.reset();
                match read.use_of(item, &handle.key_of(item)?, now, &buffers) {
                    ItemUse::Result(position) => {
                        let entity = StoredEntity::of_head(read.projections[position].model, item, &buffers);
                        limiter.offer(RawResult::Entity(position, StoredEntity { index: read.index, ..entity }))
                    }
                    ItemUse::Unreadable(error) => limiter.offer_unreadable(item, error),
                    ItemUse::UnclaimedResult => limiter.offer(RawResult::Unclaimed(item)),
                    ItemUse::Chunk | ItemUse::None => Ok(()),
                }
            };
            let mut offered = Ok(());
            let mut visit = |item: AttributesRef<'_>| {
                if offered.is_ok() {
                    offered = offer(item);
                }
            };
            let (response, last_key) = paginator.peek_page(handle, limit, Some(&mut visit)).await?;
            offered.map(|()| (response.items_read(), last_key))?
        };
        let outcome = limiter.outcome;
        let items_read = usize::try_from(items_read).unwrap_or(usize::MAX);
        stats.items_read = stats.items_read.saturating_add(items_read);
        stats.results += outcome.results;
        stats.items_without_result =
            if outcome.results == 0 { stats.items_without_result.saturating_add(items_read) } else { 0 };
        paginator.continue_after(last_key);
        self.report_skipped(outcome.skipped);
        Ok(outcome)
    }
}
