//! Brings a table that holds data up to its design: first the index keys, then the indexes.

mod checkpoint;
mod indexes;
mod repair;

use std::path::PathBuf;

pub use self::indexes::add_indexes;

use self::checkpoint::Checkpoint;
use self::repair::Repairer;
use super::sweep::Sweep;
use super::sweep::pace::Pace;
use super::sweep::run::Run;
use super::sweep::summary::Summary;
use crate::{DynamoTable, Result, Table};

/// Prepares a scan that repairs every missing or stale index key, and then adds the global indexes that the
/// table lacks. So a new index answers no query until it has all its items.
///
/// It is safe beside writers. Each repair is conditional on all that it was worked out from, so it never overwrites
/// a concurrent write or brings back a deleted item. It changes no field's value, and so no `version` or
/// `updated_at`. Deploy the design to every writer first: one with an older design goes on writing older keys.
pub fn backfill<'a, T: DynamoTable>(table: &Table<T>) -> Sweep<'a, Backfill> {
    Sweep::new(table, Backfill { is_dry: false, discards_unknown: false, write_units: None, checkpoint: None })
}

/// Marks a [`Sweep`] as a [`backfill()`].
#[derive(Debug)]
pub struct Backfill {
    is_dry: bool,
    discards_unknown: bool,
    write_units: Option<u32>,
    checkpoint: Option<PathBuf>,
}

impl Sweep<'_, Backfill> {
    /// Changes nothing, and reports what a run would repair as findings. It neither reads nor writes a checkpoint.
    pub fn dry_run(mut self) -> Self {
        self.job.is_dry = true;
        self
    }

    /// Caps the write units that this process uses each second, on average, those for indexes included.
    pub fn write_units(mut self, per_second: u32) -> Self {
        self.job.write_units = Some(per_second);
        self
    }

    /// Records each finished page in this file, goes on from there if it exists, and removes it at the end.
    ///
    /// A file that is damaged, or is of another table, design or share, is refused as an
    /// [`InvalidFile`](crate::ErrorKind::InvalidFile). Each process needs a file of its own.
    pub fn checkpoint(mut self, path: impl Into<PathBuf>) -> Self {
        self.job.checkpoint = Some(path.into());
        self
    }

    /// Also overwrites or removes each [`UnknownIndexKey`](super::FindingKind::UnknownIndexKey), and with it
    /// whatever only that key holds. Read the findings of a dry run first.
    pub fn discard_unknown_keys(mut self) -> Self {
        self.job.discards_unknown = true;
        self
    }

    /// Repairs the keys, adds the missing indexes, and returns when those can be queried.
    ///
    /// A [`share`](Self::share) adds no index: call [`add_indexes`] when every share is done. A table that differs
    /// from the design in more than missing global indexes is a
    /// [`SchemaMismatch`](crate::ErrorKind::SchemaMismatch), and is left as it is.
    pub async fn run(self) -> Result<Summary> {
        let Backfill { is_dry, discards_unknown, write_units, checkpoint } = self.job;
        let run = Run::new(self.ground, self.settings)?;
        let writes = Pace::new(write_units)?;
        let handle = &run.ground.handle;
        let live = handle.live_table().await?;
        let missing = indexes::missing(handle, &live)?;
        let checkpoint = checkpoint.filter(|_| !is_dry).map(|path| Checkpoint::new(path, &run, &live));
        let progress = checkpoint.as_ref().map(Checkpoint::open).transpose()?.unwrap_or_default();

        let repairer = Repairer { is_dry, discards_unknown, writes, checkpoint };
        let mut summary = Box::pin(run.sweep(&repairer, &live, progress, self.observers)).await?;
        if is_dry || run.settings().is_shared() {
            summary.missing_indexes = missing.iter().map(|index| index.name).collect();
        } else {
            summary.added_indexes = Box::pin(indexes::add(handle)).await?;
        }
        repairer.checkpoint.as_ref().map(Checkpoint::remove).transpose()?;
        Ok(summary)
    }
}
