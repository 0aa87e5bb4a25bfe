//! A record of the design, and what has changed since it was made.
//!
//! `format` defines the file, and `capture` fills it from a design. `table`, `entity`, `fields` and `field` compare
//! two snapshots, each at its own level. `version_1` adds what has changed in how the crate itself reads.

mod capture;
mod change;
mod comparison;
mod entity;
mod field;
mod fields;
mod format;
mod matching;
mod name_map;
mod table;
mod template;
mod types;
mod version_1;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub use self::change::{DesignChange, Impact};
use self::format::VERSION;
use crate::{DynamoTable, Error, Result};

/// The environment variable that makes [`Snapshot::assert_matches`] write its file.
const ACCEPT_VARIABLE: &str = "DYNAMO_SNAPSHOT";

/// Everything in a design that stored data depends on, as a file to commit.
///
/// One test keeps a change from going unnoticed:
///
/// ```
#[doc = example!(start)]
///
/// use dynamo_entity::tooling::Snapshot;
///
/// # let path = std::env::temp_dir().join(format!("{}.design.json", orders.name()));
/// # Snapshot::of::<Order>().write(&path)?;
/// // `path` names a file in the repository, such as "orders.design.json".
/// Snapshot::of::<Order>().assert_matches(&path);
/// # std::fs::remove_file(&path)?;
#[doc = example!(end)]
/// ```
///
/// `Display` writes the file's text and `FromStr` reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Snapshot(format::Table);

impl Snapshot {
    /// Takes a snapshot of the design `T` as it is now.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// use dynamo_entity::tooling::Snapshot;
    ///
    /// let text = Snapshot::of::<Order>().to_string();
    /// assert!(text.contains("CUSTOMER#<customer>"));
    /// assert_eq!(text.parse::<Snapshot>()?, Snapshot::of::<Order>());
    #[doc = example!(end)]
    /// ```
    pub fn of<T: DynamoTable>() -> Self {
        Self(capture::table::<T>())
    }

    /// Reads a snapshot from a file.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// use dynamo_entity::tooling::Snapshot;
    ///
    /// # let path = std::env::temp_dir().join(format!("{}.design.json", orders.name()));
    /// Snapshot::of::<Order>().write(&path)?;
    /// assert_eq!(Snapshot::read(&path)?, Snapshot::of::<Order>());
    ///
    /// std::fs::remove_file(&path)?;
    /// assert_eq!(Snapshot::read(&path).unwrap_err().kind(), ErrorKind::InvalidFile);
    #[doc = example!(end)]
    /// ```
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(|cause| inaccessible("read", path, cause))?;
        text.parse().map_err(|cause| error!(InvalidFile, "{}: {cause}", path.display()))
    }

    /// Writes the snapshot to a file, replacing the file's contents.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// # let path = std::env::temp_dir().join(format!("{}.design.json", orders.name()));
    /// let snapshot = dynamo_entity::tooling::Snapshot::of::<Order>();
    /// snapshot.write(&path)?;
    /// assert_eq!(std::fs::read_to_string(&path)?, snapshot.to_string());
    /// # std::fs::remove_file(&path)?;
    #[doc = example!(end)]
    /// ```
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        std::fs::write(&path, self.to_string()).map_err(|cause| inaccessible("write", path.as_ref(), cause))
    }

    /// Lists what this design changes for data that was stored under an earlier one, with the most severe first.
    ///
    /// ```
    #[doc = example!(designs)]
    ///
    /// let changes = Snapshot::of::<after::Order>().changes_since(&Snapshot::of::<before::Order>());
    /// let impacts = Vec::from_iter(changes.iter().map(|change| (change.subject(), change.impact())));
    /// assert_eq!(impacts, [("Order.total", Impact::StrandsData), ("Order.note", Impact::Safe)]);
    #[doc = example!(end)]
    /// ```
    pub fn changes_since(&self, earlier: &Self) -> Vec<DesignChange> {
        let mut changes = table::changes(&earlier.0, &self.0);
        changes.sort_by_key(|change| std::cmp::Reverse(change.impact()));
        changes
    }

    /// Asserts that the design is the one in a file. Under `cargo test`, the path is relative to the package.
    ///
    /// With `DYNAMO_SNAPSHOT=accept` in the environment, it creates or updates the file instead.
    ///
    /// # Panics
    ///
    /// If the file is missing or unreadable, or the design has changed. The message lists each change and
    /// what to do about it. A safe change fails too, so that the next one is judged against it.
    ///
    /// # Examples
    ///
    /// ```
    #[doc = example!(designs)]
    ///
    /// # if std::env::var_os("DYNAMO_SNAPSHOT").is_some() { return Ok(()); }
    /// # let path = std::env::temp_dir().join(format!("orders-{}.design.json", std::process::id()));
    /// Snapshot::of::<before::Order>().write(&path)?;
    /// Snapshot::of::<before::Order>().assert_matches(&path);
    ///
    /// let changed = std::panic::catch_unwind(|| Snapshot::of::<after::Order>().assert_matches(&path));
    /// assert!(changed.is_err());
    /// # std::fs::remove_file(&path)?;
    #[doc = example!(end)]
    /// ```
    #[track_caller]
    pub fn assert_matches(&self, path: impl AsRef<Path>) {
        let accepts = std::env::var_os(ACCEPT_VARIABLE).is_some_and(|value| value == "accept");
        if let Err(failure) = self.check_or_accept(path.as_ref(), accepts) {
            panic!("{failure}");
        }
    }

    fn check_or_accept(&self, path: &Path, accepts: bool) -> Result<()> {
        let file = path.display();
        let again = format!("run this test with {ACCEPT_VARIABLE}=accept and commit the file");
        if !path.exists() {
            return if accepts { self.write(path) } else { Err(error!(InvalidFile, "there is no {file}: {again}")) };
        }
        // The file is read even when accepting, so that an unrelated file or a newer format is never overwritten.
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
    error!(InvalidFile, "cannot {verb} the snapshot {}", path.display()).with_source(cause)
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
            error!(InvalidFile, "this is damaged, or is not a snapshot ({cause}); restore it from version control")
        };
        match serde_json::from_str::<format::Header>(text).map_err(|cause| damaged(&cause))?.snapshot_version {
            1..=VERSION => {
                let table: format::Table = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
                match table.dangling_reference() {
                    Some(cause) => Err(damaged(&cause)),
                    None => Ok(Self(table)),
                }
            }
            0 => Err(damaged(&"versions start at 1")),
            newer => Err(error!(
                InvalidFile,
                "this snapshot has version {newer}, and this release of dynamo-entity reads up to {VERSION}: upgrade it"
            )),
        }
    }
}
