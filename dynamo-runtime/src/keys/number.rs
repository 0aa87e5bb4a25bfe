//! DynamoDB's numbers, which are decimal and wider than any Rust type.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeInclusive;

use crate::design::limits;

/// Those of the magnitudes from 1E-130 to below 1E126.
const EXPONENTS: RangeInclusive<i64> = -129..=126;

/// The exact value of a number's text: `0.digits` times ten to the `exponent`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    negative: bool,
    /// Without zeros at either end, so zero has none.
    digits: String,
    exponent: i64,
}

impl Decimal {
    const ZERO: Self = Self { negative: false, digits: String::new(), exponent: 0 };

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_start_matches('0');
        let point = i64::try_from(significant.len()).ok()? - i64::try_from(fraction.len()).ok()?;
        let exponent = point + i64::from(exponent.parse::<i32>().ok()?);
        Some(match significant.trim_end_matches('0') {
            "" => Self::ZERO,
            digits => Self { negative: text.starts_with('-'), digits: digits.to_owned(), exponent },
        })
    }

    /// Checks that DynamoDB can hold the number, and says why not.
    pub(crate) fn check(text: &str) -> Result<(), String> {
        let is_short =
            text.len() <= limits::DIGITS && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
        if is_short || Self::parse(text).is_some_and(|number| number.is_storable()) {
            return Ok(());
        }
        let shown =
            text.parse::<f64>().ok().filter(|_| text.len() > 48).map_or(text.to_owned(), |wide| format!("{wide:e}"));
        Err(format!("DynamoDB cannot store the number {shown}: it takes 38 digits, from 1E-130 to below 1E126"))
    }

    pub(crate) fn is_storable(&self) -> bool {
        self.digits.len() <= limits::DIGITS && EXPONENTS.contains(&self.exponent)
    }

    /// Whether it is further from zero than every number that DynamoDB holds.
    pub(super) fn is_too_large(&self) -> bool {
        self.exponent > *EXPONENTS.end()
    }

    /// The next number towards zero that DynamoDB holds, of one that is not too large.
    pub(super) fn truncated(mut self) -> Self {
        self.digits.truncate(if self.exponent < *EXPONENTS.start() { 0 } else { limits::DIGITS });
        self.digits.truncate(self.digits.trim_end_matches('0').len());
        if self.digits.is_empty() { Self::ZERO } else { self }
    }

    /// What orders numbers of one sign. Zero has no digits, and comes first whatever its exponent.
    fn magnitude(&self) -> (bool, i64, &str) {
        (!self.digits.is_empty(), self.exponent, &self.digits)
    }

    pub(crate) fn significant_digits(&self) -> usize {
        self.digits.len()
    }

    /// Orders two numbers' texts by value. Text that is no number comes first.
    pub(crate) fn compare(a: &str, b: &str) -> Ordering {
        match (a.parse::<i64>(), b.parse::<i64>()) {
            (Ok(a), Ok(b)) => a.cmp(&b),
            _ => Self::parse(a).cmp(&Self::parse(b)),
        }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let magnitude = self.magnitude().cmp(&other.magnitude());
        other.negative.cmp(&self.negative).then(if self.negative { magnitude.reverse() } else { magnitude })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As Rust prints numbers: with no exponent. Call it on storable numbers, which are short.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { negative, digits, exponent } = self;
        let sign = if *negative { "-" } else { "" };
        let places = usize::try_from(exponent.unsigned_abs()).map_err(|_| fmt::Error)?;
        match digits.split_at_checked(places) {
            _ if digits.is_empty() => f.write_str("0"),
            _ if *exponent <= 0 => write!(f, "{sign}0.{}{digits}", "0".repeat(places)),
            Some((whole, fraction)) if !fraction.is_empty() => write!(f, "{sign}{whole}.{fraction}"),
            _ => write!(f, "{sign}{digits:0<places$}"),
        }
    }
}
