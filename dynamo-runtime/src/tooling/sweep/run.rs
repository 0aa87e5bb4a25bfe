//! A sweep at work: segments, pages and totals.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::pace::Pace;
use super::summary::{Summary, Visited};
use super::{Ground, Observers, Settings};
use crate::Result;
use crate::keys::PrimaryKey;
use crate::requests::{Body, Parameters, Verb};
use crate::transport::{LiveTable, Reply};

const SEGMENTS_AT_ONCE: usize = 32;

/// How far a sweep has come.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// For each segment that has begun: the last key that is done, or `None` once all are.
    pub places: BTreeMap<u32, Option<PrimaryKey>>,
    pub summary: Summary,
}

/// What a sweep does with its pages.
pub(crate) trait Visitor: Sync {
    fn visit(&self, run: &Run, page: Reply) -> impl Future<Output = Result<Visited>> + Send;

    /// Is told of each page that is done, one at a time.
    fn passed(&self, _progress: &Progress) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Run {
    pub(in crate::tooling) ground: Ground,
    settings: Settings,
    reads: Pace,
}

/// What the segments share.
struct Ledger<'a> {
    progress: Progress,
    observers: Observers<'a>,
    bar: ProgressBar,
}

impl Run {
    pub(in crate::tooling) fn new(ground: Ground, settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self { ground, reads: Pace::new(settings.read_units)?, settings })
    }

    pub(in crate::tooling) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Waits until the cap allows another read.
    pub(crate) async fn read_turn(&self) {
        self.reads.turn(self.ground.meter.read_units()).await;
    }

    /// Visits each page that `progress` has not passed.
    pub(in crate::tooling) async fn sweep(
        &self,
        visitor: &impl Visitor,
        live: &LiveTable,
        progress: Progress,
        observers: Observers<'_>,
    ) -> Result<Summary> {
        let places = progress.places.clone();
        let ledger = Mutex::new(Ledger { bar: self.bar(live, &progress.summary), progress, observers });
        let left = self.settings.share.clone().filter_map(move |segment| match places.get(&segment) {
            Some(None) => None,
            place => Some((segment, place.cloned().flatten())),
        });
        let segments = stream::iter(left).map(|(segment, start)| self.segment(visitor, &ledger, segment, start));
        segments.buffer_unordered(SEGMENTS_AT_ONCE).try_collect::<()>().await?;
        let Ledger { progress, bar, .. } = ledger.into_inner().unwrap_or_else(PoisonError::into_inner);
        bar.set_length(bar.position());
        bar.finish();
        Ok(progress.summary)
    }

    async fn segment(
        &self,
        visitor: &impl Visitor,
        ledger: &Mutex<Ledger<'_>>,
        segment: u32,
        mut start: Option<PrimaryKey>,
    ) -> Result<()> {
        let handle = &self.ground.handle;
        loop {
            let page = self.page(segment, start.as_ref()).await?;
            let last = page.last_key().map(|last| last.key(handle.design.primary).ok_or_else(|| handle.keyless()));
            start = last.transpose()?.map(|key| key.to_key());
            let scanned = page.items_read();
            let visited = visitor.visit(self, page).await?;

            let mut ledger = ledger.lock().unwrap_or_else(PoisonError::into_inner);
            let Ledger { progress, observers, bar } = &mut *ledger;
            visited.findings.iter().for_each(&mut observers.on_finding);
            progress.summary.add(scanned, visited);
            progress.places.insert(segment, start.clone());
            visitor.passed(progress)?;
            bar.set_length(bar.length().unwrap_or(0).max(progress.summary.scanned));
            bar.set_position(progress.summary.scanned);
            bar.set_message(progress.summary.totals());
            (observers.on_page)(&progress.summary);
            if start.is_none() {
                return Ok(());
            }
        }
    }

    async fn page(&self, segment: u32, start: Option<&PrimaryKey>) -> Result<Reply> {
        let handle = &self.ground.handle;
        let Settings { segments, page_size, read_units, .. } = &self.settings;
        let scan = Parameters {
            attributes: start.map(|key| key.members(handle.design.primary)).unwrap_or_default().into(),
            consistent: true,
            // An item of up to 4 KB costs at most one unit, so a page is about a second's worth at most.
            limit: Some(read_units.unwrap_or(u32::MAX).min(*page_size).min(i32::MAX.cast_unsigned())),
            segment: (*segments > 1).then_some((segment, *segments)),
            ..Parameters::new(Verb::Scan, &handle.name)
        };
        self.read_turn().await;
        handle.read(handle.design.name, Body::Single(scan)).await
    }

    /// Its length is an estimate, since the service counts a table's items only every few hours.
    fn bar(&self, live: &LiveTable, so_far: &Summary) -> ProgressBar {
        let Settings { segments, share, shows_progress: true, .. } = &self.settings else {
            return ProgressBar::hidden();
        };
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  about {eta} left  {msg}");
        ProgressBar::new(live.items.saturating_mul(share.len() as u64) / u64::from(*segments))
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_position(so_far.scanned)
            .with_finish(ProgressFinish::Abandon)
    }
}
