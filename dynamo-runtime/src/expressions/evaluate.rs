//! Conditions, tested here as DynamoDB tests them. This tells which of a write's guards failed.

use std::cmp::Ordering;

use bumpalo::Bump;

use super::{Comparator, Expr, Function, Term};
use crate::codec::wire::{Attributes, Value};

impl Comparator {
    pub(super) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

impl Expr {
    /// A missing item has no attributes.
    pub(crate) fn holds(&self, item: Attributes<'_>, arena: &Bump) -> bool {
        let compares = |left: Option<Value<'_>>, comparator: Comparator, right: Option<Value<'_>>| match left.zip(right)
        {
            Some((left, right)) if comparator == Comparator::Equal => left.equals(right),
            Some((left, right)) => left.compare(right).is_some_and(|order| comparator.holds(order)),
            None => false,
        };
        match self {
            Self::Constant(holds) => *holds,
            Self::Compare(left, comparator, right) => {
                compares(left.value(item, arena), *comparator, right.value(item, arena))
            }
            Self::Between(term, low, high) => [(Comparator::AtLeast, low), (Comparator::AtMost, high)]
                .iter()
                .all(|(comparator, end)| compares(term.value(item, arena), *comparator, Some(end.value(arena)))),
            Self::In(route, values) => {
                values.iter().any(|value| compares(route.find(item), Comparator::Equal, Some(value.value(arena))))
            }
            Self::Exists(route) => route.find(item).is_some(),
            Self::Call(function, route, argument) => {
                route.find(item).is_some_and(|value| function.holds(value, argument.value(arena)))
            }
            Self::Not(inner) => !inner.holds(item, arena),
            Self::All(all) => all.iter().all(|each| each.holds(item, arena)),
            Self::Any(any) => any.iter().any(|each| each.holds(item, arena)),
        }
    }
}

impl Function {
    fn holds(self, value: Value<'_>, argument: Value<'_>) -> bool {
        match (self, value, argument) {
            (Self::AttributeType, _, Value::Text(tag)) => value.tag() == tag,
            (Self::BeginsWith, Value::Text(text), Value::Text(prefix)) => text.starts_with(prefix),
            (Self::BeginsWith, Value::Binary(bytes), Value::Binary(prefix)) => bytes.starts_with(prefix),
            (Self::Contains, Value::Text(text), Value::Text(part)) => text.contains(part),
            (Self::Contains, Value::List(members) | Value::Set(_, members), _) => {
                members.iter().any(|member| member.equals(argument))
            }
            _ => false,
        }
    }
}

impl Term {
    fn value<'a>(&'a self, item: Attributes<'a>, arena: &'a Bump) -> Option<Value<'a>> {
        match self {
            Self::Path(route) => route.find(item),
            Self::Value(json) => Some(json.value(arena)),
            Self::Size(route) => {
                let size = match route.find(item)? {
                    Value::Text(text) => text.encode_utf16().count(),
                    Value::Binary(bytes) => bytes.len(),
                    Value::List(members) | Value::Set(_, members) => members.len(),
                    Value::Map(members) => members.0.len(),
                    _ => return None,
                };
                Some(Value::Number(arena.alloc_str(itoa::Buffer::new().format(size))))
            }
        }
    }
}
