//! A record of the design, and what has changed since.
//!
//! `format` is the file and `capture` fills it. `table`, `entity` and `field` compare two of them.

mod capture;
mod change;
mod entity;
mod field;
mod format;
mod named;
mod pairs;
mod table;
mod types;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub use self::change::{DesignChange, Impact};
use self::format::VERSION;
use crate::error::error;
use crate::{DynamoTable, Error, Result};

/// The environment variable that makes [`Snapshot::assert_matches`] write its file.
const SWITCH: &str = "DYNAMO_SNAPSHOT";

/// All of a design that stored data depends on, as a file to commit.
///
/// One test keeps a change from going unnoticed:
///
/// ```no_run
/// # use dynamo_entity::prelude::*;
/// use dynamo_entity::tooling::Snapshot;
/// # #[derive(DynamoEntity, serde::Serialize, serde::Deserialize)]
/// # #[dynamo(pk = "ORDER#<id>", sk = "ORDER")]
/// # struct Order { id: String }
///
/// Snapshot::of::<Order>().assert_matches("orders.design.json");
/// ```
///
/// `Display` writes the file's text and `FromStr` reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Snapshot(format::Table);

impl Snapshot {
    /// The design `T` as it is now.
    pub fn of<T: DynamoTable>() -> Self {
        Self(capture::table::<T>())
    }

    /// The snapshot in a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(|cause| inaccessible("read", path, cause))?;
        text.parse().map_err(|cause| error!(InvalidFile, "{}: {cause}", path.display()))
    }

    /// Writes it to a file, whatever that held.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        std::fs::write(&path, self.to_string()).map_err(|cause| inaccessible("write", path.as_ref(), cause))
    }

    /// What this design changes for data that was stored under an earlier one, the gravest first.
    pub fn changes_since(&self, earlier: &Self) -> Vec<DesignChange> {
        let mut changes = table::changes(&earlier.0, &self.0);
        changes.sort_by_key(|change| std::cmp::Reverse(change.impact()));
        changes
    }

    /// Asserts that the design is the one in a file. Under `cargo test`, the path starts at the package.
    ///
    /// With `DYNAMO_SNAPSHOT=accept` in the environment, it creates or updates the file instead.
    ///
    /// # Panics
    ///
    /// If the file is missing or unreadable, or the design has changed. The message lists each change and
    /// what to do about it. A safe change fails too, so that the next one is judged against it.
    #[track_caller]
    pub fn assert_matches(&self, path: impl AsRef<Path>) {
        let accepts = std::env::var_os(SWITCH).is_some_and(|value| value == "accept");
        if let Err(failure) = self.settle(path.as_ref(), accepts) {
            panic!("{failure}");
        }
    }

    fn settle(&self, path: &Path, accepts: bool) -> Result<()> {
        let (file, again) = (path.display(), format!("run this test with {SWITCH}=accept and commit the file"));
        if !path.exists() {
            return if accepts { self.write(path) } else { Err(error!(InvalidFile, "there is no {file}: {again}")) };
        }
        // Even to accept, it is read first: another file, or a newer format, is not to be overwritten.
        let changes = self.changes_since(&Self::read(path)?);
        match (changes.is_empty(), accepts) {
            (true, _) => Ok(()),
            (false, true) => self.write(path),
            (false, false) => {
                let list = changes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n");
                Err(error!(SchemaMismatch, "the design differs from {file}\n\n{list}\n\nTo accept all this, {again}."))
            }
        }
    }
}

fn inaccessible(verb: &str, path: &Path, cause: std::io::Error) -> Error {
    error!(InvalidFile, "cannot {verb} the snapshot {}: {cause}", path.display()).with_source(cause)
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", serde_json::to_string_pretty(&self.0).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Snapshot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |cause: &dyn fmt::Display| {
            error!(InvalidFile, "this is damaged, or is no design snapshot ({cause}); restore it from version control")
        };
        match serde_json::from_str::<format::Header>(text).map_err(|cause| damaged(&cause))?.snapshot_version {
            VERSION => {
                let table: format::Table = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
                table.flaw().map_or(Ok(Self(table)), |flaw| Err(damaged(&flaw)))
            }
            0 => Err(damaged(&"versions start at 1")),
            newer => Err(error!(
                InvalidFile,
                "this snapshot has version {newer}, and this release of dynamo-entity reads up to {VERSION}: upgrade it"
            )),
        }
    }
}
