//! What DynamoDB can be told about a test that it cannot always decide.

use super::{Expr, Placeholders};
use crate::design::limits;

/// A comparison takes up to three of the 300 operators that an expression may have.
const MOST_COMPARISONS: usize = 80;

/// Two conditions that enclose a test. Where the first holds, the test does. Where the test holds, the second does.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub sufficient: Expr,
    /// This is `None` where it is the same as the first, so that DynamoDB can decide the test by itself.
    necessary: Option<Expr>,
}

impl Bounds {
    /// The bounds of a test about which DynamoDB can tell nothing.
    pub(crate) const UNKNOWN: Self = Self::new(Expr::FALSE, Expr::TRUE);

    pub(crate) const fn new(sufficient: Expr, necessary: Expr) -> Self {
        Self { sufficient, necessary: Some(necessary) }
    }

    pub(crate) const fn exact(condition: Expr) -> Self {
        Self { sufficient: condition, necessary: None }
    }

    /// The bounds of a test that cannot be decided where this condition holds, and is false elsewhere.
    pub(crate) fn unknown_where(condition: Expr) -> Self {
        if matches!(condition, Expr::Constant(false)) {
            Self::exact(condition)
        } else {
            Self::new(Expr::FALSE, condition)
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.necessary.is_none()
    }

    pub(crate) fn necessary(&self) -> &Expr {
        self.necessary.as_ref().unwrap_or(&self.sufficient)
    }

    pub(crate) fn and(self, other: Self) -> Self {
        self.joined(other, Expr::and)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        self.joined(other, Expr::or)
    }

    pub(crate) fn not(self) -> Self {
        match self.necessary {
            None => Self::exact(self.sufficient.not()),
            Some(necessary) => Self::new(necessary.not(), self.sufficient.not()),
        }
    }

    fn joined(self, other: Self, join: fn(Expr, Expr) -> Expr) -> Self {
        let is_exact = self.is_exact() && other.is_exact();
        let necessary = (!is_exact).then(|| join(self.necessary().clone(), other.necessary().clone()));
        match (join(self.sufficient, other.sufficient), necessary) {
            // One side has settled the test, whatever DynamoDB can tell of the other.
            (settled @ Expr::Constant(true), _) | (_, Some(settled @ Expr::Constant(false))) => Self::exact(settled),
            (sufficient, necessary) => Self { sufficient, necessary },
        }
    }

    /// Gives up each bound that would not leave room in a request for the crate's own conditions. The client decides
    /// such a test anyway. Exact bounds are kept, so a caller's own test that is too large is still an error.
    pub(crate) fn within_limits(self) -> Self {
        let Some(necessary) = self.necessary else { return self };
        let or_else = |bound: Expr, trivial| {
            let is_small = bound.paths().len() <= MOST_COMPARISONS
                && Placeholders::default().condition(&bound).len() <= limits::EXPRESSION_BYTES * 2 / 3;
            if is_small { bound } else { trivial }
        };
        Self::new(or_else(self.sufficient, Expr::FALSE), or_else(necessary, Expr::TRUE))
    }
}
