//! Evaluates a condition as DynamoDB does. A refused write comes back with the item, and this tells which guard failed.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Comparator, Expr, Function, Term};
use crate::value::{Attributes, Value};

/// A way to count the size of a text.
type TextSize = fn(&str) -> usize;

/// Servers count characters, UTF-16 units or bytes.
const TEXT_SIZES: [TextSize; 3] = [|text| text.chars().count(), |text| text.encode_utf16().count(), str::len];

impl Comparator {
    pub(crate) fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    fn holds(self, left: &Value, right: &Value) -> bool {
        if self == Self::Equal { left == right } else { left.compare(right).is_some_and(|order| self.accepts(order)) }
    }
}

impl Expr {
    /// Whether the condition holds for an item. A missing item is one with no attributes.
    ///
    /// It must hold however a server counts the size of a text. Otherwise a write that a server has refused could be
    /// taken for one that it accepts, and be sent again unchanged until the retries run out.
    pub(crate) fn holds(&self, item: &Attributes) -> bool {
        TEXT_SIZES.into_iter().all(|text_size| self.holds_with(item, text_size))
    }

    fn holds_with(&self, item: &Attributes, text_size: TextSize) -> bool {
        match self {
            Self::Constant(holds) => *holds,
            Self::Compare(left, comparator, right) => {
                let sides = left.value(item, text_size).zip(right.value(item, text_size));
                sides.is_some_and(|(left, right)| comparator.holds(&left, &right))
            }
            Self::Between(path, low, high) => path
                .find(item)
                .is_some_and(|value| Comparator::AtLeast.holds(value, low) && Comparator::AtMost.holds(value, high)),
            Self::In(path, values) => path.find(item).is_some_and(|value| values.contains(value)),
            Self::Exists(path) => path.find(item).is_some(),
            Self::Call(function, path, argument) => {
                path.find(item).is_some_and(|value| function.holds(value, argument))
            }
            Self::Not(inner) => !inner.holds_with(item, text_size),
            Self::All(all) => all.iter().all(|each| each.holds_with(item, text_size)),
            Self::Any(any) => any.iter().any(|each| each.holds_with(item, text_size)),
        }
    }
}

impl Function {
    fn holds(self, value: &Value, argument: &Value) -> bool {
        match (self, value, argument) {
            (Self::AttributeType, _, Value::Text(tag)) => value.attribute_type().tag() == tag,
            (Self::BeginsWith, Value::Text(text), Value::Text(prefix)) => text.starts_with(prefix),
            (Self::BeginsWith, Value::Binary(bytes), Value::Binary(prefix)) => bytes.starts_with(prefix),
            (Self::Contains, Value::Text(text), Value::Text(part)) => text.contains(part),
            (Self::Contains, Value::List(elements), _) => elements.contains(argument),
            (Self::Contains, Value::Set(members), _) => members.contains(argument),
            _ => false,
        }
    }
}

impl Term {
    fn value<'a>(&'a self, item: &'a Attributes, text_size: TextSize) -> Option<Cow<'a, Value>> {
        match self {
            Self::Path(path) => path.find(item).map(Cow::Borrowed),
            Self::Value(value) => Some(Cow::Borrowed(value)),
            Self::Size(path) => Some(Cow::Owned(Value::integer(match path.find(item)? {
                Value::Text(text) => text_size(text),
                Value::Binary(bytes) => bytes.len(),
                Value::List(elements) => elements.len(),
                Value::Set(members) => members.len(),
                Value::Map(entries) => entries.len(),
                _ => return None,
            }))),
        }
    }
}
