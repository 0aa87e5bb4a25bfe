//! Passes on the results that the caller wants from one page, and no more.

use crate::mapping::{StoredEntity, Unreadable};
use crate::plan::{PageSpec, StartKey};
use crate::value::AttributesRef;
use crate::{Error, Result};

/// One result of a query or a scan, before it is decoded.
#[derive(Clone, Copy)]
pub(super) enum RawResult<'a> {
    /// An entity, and the position of its projection in the read. For a collection, that is the member it goes into.
    Entity(usize, StoredEntity<'a>),
    /// An item that belongs to no entity.
    Unclaimed(AttributesRef<'a>),
}

/// Takes each result while its response is being parsed, and decodes it. It is then given the error if that fails, and may
/// keep the error or return it.
pub(super) type ResultSink<'s> = dyn FnMut(Result<RawResult<'_>>) -> Result<()> + Send + 's;

/// The results that one page gave.
#[derive(Default)]
pub(super) struct PageOutcome {
    pub results: usize,
    /// The key of the last result that was wanted, if the page had that many.
    pub last_wanted: Option<StartKey>,
    /// Whether the page had results beyond those that were wanted.
    pub has_more: bool,
    /// The items that could not be read and were passed over.
    pub skipped: u64,
    /// The unreadable items that came after the last result that was wanted.
    pub skipped_ahead: u64,
}

pub(super) struct ResultLimiter<'a, 's> {
    pub spec: &'a PageSpec,
    pub sink: &'a mut ResultSink<'s>,
    pub wanted: usize,
    pub skips_unreadable: bool,
    pub outcome: PageOutcome,
}

impl ResultLimiter<'_, '_> {
    /// How many more results are wanted.
    pub(super) fn room(&self) -> usize {
        self.wanted - self.outcome.results
    }

    #[inline]
    pub(super) fn offer(&mut self, result: RawResult<'_>) -> Result<()> {
        let (RawResult::Entity(_, StoredEntity { head: item, .. }) | RawResult::Unclaimed(item)) = result;
        self.pass_on(item, Ok(result))
    }

    /// Offers the error of an item that cannot be read, in the item's place among the results.
    pub(super) fn offer_unreadable(&mut self, item: AttributesRef<'_>, error: Error) -> Result<()> {
        if self.skips_unreadable && self.room() == 0 {
            self.outcome.skipped_ahead += 1;
            return Ok(());
        }
        self.pass_on(item, Err(error))
    }

    #[inline]
    fn pass_on(&mut self, item: AttributesRef<'_>, result: Result<RawResult<'_>>) -> Result<()> {
        if self.room() == 0 {
            self.outcome.has_more = true;
            return Ok(());
        }
        match result.and_then(|result| (self.sink)(Ok(result))) {
            Ok(()) => {}
            Err(error) if self.skips_unreadable && error.attachment::<Unreadable>().is_some() => {
                self.outcome.skipped += 1;
                return Ok(());
            }
            Err(error) => (self.sink)(Err(error))?,
        }
        if self.room() == 1 {
            self.outcome.last_wanted = self.spec.start_key_after(item);
        }
        self.outcome.results += 1;
        Ok(())
    }
}
