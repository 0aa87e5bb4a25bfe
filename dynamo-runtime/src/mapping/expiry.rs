//! What a time to live means: when an item counts as gone, and which values cannot be meant.
//!
//! The service never acts on a time to live that is more than five years past, which includes zero. Some tables mean
//! "never" by such a value and others "long ago", so the field has to declare which.

use super::{EntityModel, StoredEntity};
use crate::Result;
use crate::design::{ScalarType, ZeroTtl};
use crate::keys::time::WallTime;
use crate::value::number;
use crate::value::{AttributesRef, CodecError};

const YEAR: i64 = 31_557_600;

const DECLARATIONS: &str =
    "declare what it means, with `#[dynamo(ttl(zero = \"never\"))]` or `#[dynamo(ttl(zero = \"expired\"))]`";

/// The earliest time to live that the service acts on.
pub(crate) fn earliest_expiry(now: WallTime) -> i64 {
    (now.seconds() - 5 * YEAR).max(1)
}

/// A time to live of up to this many seconds can only be meant as a duration.
pub(crate) const LONGEST_DURATION: i64 = 10 * YEAR;

impl EntityModel {
    /// Whether an item's time to live has passed. The service can take days to remove such an item.
    pub(crate) fn is_expired(&self, item: AttributesRef<'_>, now: WallTime) -> bool {
        self.stored_expiry(item).is_some_and(|seconds| {
            seconds <= now.seconds() && (seconds >= earliest_expiry(now) || self.design.zero_ttl == ZeroTtl::Expired)
        })
    }

    /// The error for an item whose time to live means nothing to the service, unless the field says what it means.
    pub(crate) fn undeclared_expiry(&self, item: AttributesRef<'_>, now: WallTime) -> Option<CodecError> {
        self.stored_expiry(item)
            .filter(|seconds| *seconds < earliest_expiry(now) && self.design.zero_ttl == ZeroTtl::Undeclared)?;
        let why =
            format!("the time to live is zero or more than five years past, so DynamoDB ignores it: {DECLARATIONS}");
        Some(CodecError::new(why).in_field(self.field(self.ttl?).attribute))
    }

    /// Why a time to live, in epoch seconds, cannot be meant as a new value.
    pub(crate) fn mistaken_expiry(&self, seconds: &str, now: WallTime) -> Option<String> {
        let seconds: i128 = seconds.parse().ok()?;
        let earliest = i128::from(earliest_expiry(now));
        let plausible = earliest..i128::from(now.seconds() + 100 * YEAR);
        let units = [(1_000, "milliseconds"), (1_000_000, "microseconds"), (1_000_000_000, "nanoseconds")];
        let unit =
            units.into_iter().find(|(scale, _)| seconds > plausible.end && plausible.contains(&(seconds / scale)));
        match unit {
            Some((_, unit)) => Some(format!("a time to live is in epoch seconds, and {seconds} is in {unit}")),
            None if seconds >= earliest => None,
            None if (1..=i128::from(LONGEST_DURATION)).contains(&seconds) => {
                Some(format!("a time to live is a time in epoch seconds, and {seconds} is a duration"))
            }
            None if self.design.zero_ttl == ZeroTtl::Undeclared => {
                Some(format!("DynamoDB ignores the time to live {seconds}: {DECLARATIONS}"))
            }
            None => None,
        }
    }

    /// An item's time to live, rounded up to whole seconds.
    #[inline]
    fn stored_expiry(&self, item: AttributesRef<'_>) -> Option<i64> {
        let seconds = item.get(self.field(self.ttl?).attribute)?.key_text(ScalarType::Number)?;
        seconds.parse().ok().or_else(|| {
            let plain = number::normalized(&seconds)?;
            let extreme = if plain.starts_with('-') { i64::MIN } else { i64::MAX };
            let (whole, has_fraction) = plain.split_once('.').map_or((&*plain, false), |(whole, _)| (whole, true));
            Some(
                whole
                    .parse::<i64>()
                    .map_or(extreme, |whole| whole.saturating_add((has_fraction && extreme > 0).into())),
            )
        })
    }
}

impl StoredEntity<'_> {
    /// Whether the entity has not expired. It is an error if that is not known.
    #[inline]
    pub(crate) fn is_live(self, now: WallTime) -> Result<bool> {
        match self.model.undeclared_expiry(self.head, now) {
            Some(error) => Err(self.undecodable(&error)),
            None => Ok(!self.model.is_expired(self.head, now)),
        }
    }
}
