//! One difference between two designs.

use std::fmt;

/// What a change to a design does to the data that is already stored. The graver is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Impact {
    /// Stored items read as they did.
    Safe,
    /// They still read, but some query misses them until they, or the table's indexes, are brought up to date.
    NeedsBackfill,
    /// Some may no longer be found, fail to decode, or lose a value.
    StrandsData,
}

/// One difference between two [`Snapshot`](super::Snapshot)s. `Display` gives all of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DesignChange {
    impact: Impact,
    subject: String,
    description: String,
    advice: &'static str,
}

impl DesignChange {
    /// What it does to stored data.
    pub fn impact(&self) -> Impact {
        self.impact
    }

    /// What it is a change to: `table`, `index gsi1`, `Order`, `Order.total` or `Customer.stats.views`.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What has changed.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// What to do about it, if anything.
    pub fn advice(&self) -> Option<&str> {
        Some(self.advice).filter(|advice| !advice.is_empty())
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Safe => "safe",
            Self::NeedsBackfill => "needs a backfill",
            Self::StrandsData => "strands stored data",
        })
    }
}

impl fmt::Display for DesignChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}: {}", self.impact, self.subject, self.description)?;
        self.advice().map_or(Ok(()), |advice| write!(f, "\n    {advice}"))
    }
}

/// An impact, and what to do.
pub(super) type Verdict = (Impact, &'static str);

pub(super) const SAFE: Verdict = (Impact::Safe, "");

pub(super) const SWAPPED: Verdict =
    (Impact::StrandsData, "Each now reads what was stored for the other. Undo it, unless only the names were wrong.");

/// Gathers the changes to one subject.
pub(super) struct Log<'a> {
    pub changes: &'a mut Vec<DesignChange>,
    pub subject: String,
}

impl Log<'_> {
    pub(super) fn add(&mut self, (impact, advice): Verdict, description: impl Into<String>) {
        let subject = self.subject.clone();
        let description = description.into();
        self.changes.push(DesignChange { impact, subject, description, advice });
    }

    pub(super) fn about(&mut self, subject: impl Into<String>) -> Log<'_> {
        Log { changes: self.changes, subject: subject.into() }
    }

    pub(super) fn field(&mut self, name: &str) -> Log<'_> {
        self.about(format!("{}.{name}", self.subject))
    }
}
