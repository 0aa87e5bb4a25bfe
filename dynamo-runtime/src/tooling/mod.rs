//! Takes a design to production and changes it safely.
//!
//! | offline | |
//! |---|---|
//! | [`Report`] | the design as a page, in HTML or Markdown |
//! | [`Export`] | its table as CloudFormation, Terraform or a NoSQL Workbench model |
//! | [`Snapshot`] | what a change to it does to stored data |
//!
//! | on a live table | |
//! |---|---|
//! | [`verify()`] | how its keys, indexes and time to live differ from the design |
//! | [`audit()`] | which of its items do not fit the design |
//! | [`backfill()`] | repairs index keys and adds global indexes |

mod audit;
mod backfill;
mod export;
mod report;
mod snapshot;
mod sweep;
mod verify;

pub use audit::{Audit, audit};
pub use backfill::{Backfill, add_indexes, backfill};
pub use export::{Export, StreamView};
pub use report::Report;
pub use snapshot::{DesignChange, Impact, Snapshot};
pub use sweep::Sweep;
pub use sweep::summary::{Finding, FindingKind, Summary};
pub use verify::verify;
