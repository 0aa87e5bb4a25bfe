//! A pass over every item of a table, which an audit and a backfill both are.

pub(super) mod keys;
pub(super) mod pace;
pub(super) mod run;
pub(super) mod summary;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use self::summary::{Finding, Summary};
use crate::codec::{Found, Model};
use crate::design::limits;
use crate::error::error;
use crate::execution::Handle;
use crate::{DynamoTable, Meter, Result, Table};

/// An [`audit`](super::audit()) or a [`backfill`](super::backfill()) that has not started yet.
///
/// It reads consistently, and holds one page of each running segment at a time.
#[must_use = "it does nothing until `run` is awaited"]
pub struct Sweep<'a, Job> {
    pub(super) ground: Ground,
    pub(super) settings: Settings,
    pub(super) observers: Observers<'a>,
    pub(super) job: Job,
}

/// The table and its entities, with no type.
#[derive(Debug)]
pub(super) struct Ground {
    pub handle: Arc<Handle>,
    /// Of what goes through `handle`, which is this sweep's alone.
    pub meter: Meter,
    pub models: &'static [fn() -> &'static Model],
    pub decodes: fn(Found<'_>) -> Result<()>,
}

#[derive(Debug)]
pub(super) struct Settings {
    pub segments: u32,
    /// Those that this process reads.
    pub share: Range<u32>,
    page_size: u32,
    read_units: Option<u32>,
    shows_progress: bool,
}

type Observer<'a, T> = Box<dyn FnMut(&T) + Send + 'a>;

pub(super) struct Observers<'a> {
    on_finding: Observer<'a, Finding>,
    on_page: Observer<'a, Summary>,
}

impl<'a, Job> Sweep<'a, Job> {
    pub(super) fn new<T: DynamoTable>(table: &Table<T>, job: Job) -> Self {
        let (table, meter) = table.metered();
        Self {
            ground: Ground {
                handle: table.handle,
                meter,
                models: T::MODELS,
                decodes: |found| T::decode(found).map(drop),
            },
            settings: Settings { segments: 1, share: 0..1, page_size: 1000, read_units: None, shows_progress: false },
            observers: Observers { on_finding: Box::new(|_| ()), on_page: Box::new(|_| ()) },
            job,
        }
    }

    /// Splits the table into segments, of which up to 32 run at once. The default is 1.
    pub fn segments(self, count: u32) -> Self {
        self.share(0..count, count)
    }

    /// Runs only some of `count` segments, counted from zero, so that processes can share the table.
    pub fn share(mut self, segments: Range<u32>, count: u32) -> Self {
        (self.settings.share, self.settings.segments) = (segments, count);
        self
    }

    /// Reads at most this many items in one request. The default is 1,000.
    pub fn page_size(mut self, items: u32) -> Self {
        self.settings.page_size = items;
        self
    }

    /// Caps the read units that this process uses each second, on average.
    pub fn read_units(mut self, per_second: u32) -> Self {
        self.settings.read_units = Some(per_second);
        self
    }

    /// Draws a progress bar on standard error, if that is a terminal.
    pub fn progress_bar(mut self) -> Self {
        self.settings.shows_progress = true;
        self
    }

    /// Calls a function with every finding, where the summary keeps only the first.
    pub fn on_finding(mut self, observer: impl FnMut(&Finding) + Send + 'a) -> Self {
        self.observers.on_finding = Box::new(observer);
        self
    }

    /// Calls a function with the totals so far, each time that a page is done.
    pub fn on_page(mut self, observer: impl FnMut(&Summary) + Send + 'a) -> Self {
        self.observers.on_page = Box::new(observer);
        self
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        let Self { segments, share, page_size, .. } = self;
        if share.is_empty() || share.end > *segments || *segments > limits::SEGMENTS {
            let most = limits::SEGMENTS;
            return Err(error!(
                InvalidRequest,
                "there are no segments {share:?} of {segments}: a scan has 1 to {most}, counted from 0"
            ));
        } else if *page_size == 0 {
            return Err(error!(InvalidRequest, "a page must hold at least one item"));
        }
        Ok(())
    }

    /// Whether other processes read the rest.
    pub(super) fn is_shared(&self) -> bool {
        self.share != (0..self.segments)
    }
}

impl<Job: fmt::Debug> fmt::Debug for Sweep<'_, Job> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sweep").field(&self.ground.handle.name).field(&self.settings).field(&self.job).finish()
    }
}
