//! Attribute values that own their data.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use bumpalo::Bump;
use serde::Serialize;

use super::borrowed::hexadecimal;
use super::number::Number;
use super::{AttributeType, AttributesRef, CodecError, Tree, TreeBuilder, ValueRef, ValueSerializer};
use crate::design::ScalarType;

/// An owned attribute value.
///
/// Maps and sets are kept sorted and numbers compare by value, so `==` is DynamoDB's equality.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is DynamoDB's type of that name")]
pub enum Value {
    Text(String),
    Number(Number),
    Binary(Vec<u8>),
    Bool(bool),
    Null,
    List(Vec<Value>),
    Map(Attributes),
    /// The members are all text, all numbers or all binary.
    Set(BTreeSet<Value>),
}

/// The attributes of an item, or the entries of a map.
pub(crate) type Attributes = BTreeMap<String, Value>;

impl Value {
    pub(crate) const EMPTY_LIST: Self = Self::List(Vec::new());

    /// Encodes a Rust value as serde describes it.
    pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Self, CodecError> {
        let mut builder = TreeBuilder::new();
        value.serialize(ValueSerializer::new(&mut builder))?;
        Ok(builder.take_value().unwrap_or(Self::Null))
    }

    /// The value of a key attribute, from the text form that [`keys`](crate::keys) works with.
    pub(crate) fn from_key(kind: ScalarType, text: &str) -> Self {
        match kind {
            ScalarType::Text => Self::Text(text.to_owned()),
            ScalarType::Number => Self::Number(Number(text.to_owned())),
            ScalarType::Binary => Self::Binary(hex_simd::decode_to_vec(text).unwrap_or_default()),
        }
    }

    pub(crate) fn integer(integer: impl itoa::Integer) -> Self {
        Self::from_key(ScalarType::Number, itoa::Buffer::new().format(integer))
    }

    /// The type of the value, if it is one that a key or a set can hold.
    pub(crate) fn scalar_type(&self) -> Option<ScalarType> {
        match self {
            Self::Text(_) => Some(ScalarType::Text),
            Self::Number(_) => Some(ScalarType::Number),
            Self::Binary(_) => Some(ScalarType::Binary),
            _ => None,
        }
    }

    pub(crate) fn attribute_type(&self) -> AttributeType {
        self.with_ref(|value| value.attribute_type())
    }

    /// How many levels of nesting the value has. The innermost scalar is one of them.
    pub(crate) fn levels(&self) -> usize {
        let inner = match self {
            Self::List(elements) => elements.iter().map(Self::levels).max(),
            Self::Map(entries) => entries.values().map(Self::levels).max(),
            Self::Set(members) => members.first().map(Self::levels),
            _ => None,
        };
        1 + inner.unwrap_or(0)
    }

    /// Compares as DynamoDB's `<` does, which is only between two strings, two numbers or two binaries.
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        (self.scalar_type()? == other.scalar_type()?).then(|| self.cmp(other))
    }

    /// Borrows the value. Its lists, maps and sets are laid out in the arena.
    pub(crate) fn borrow<'a>(&'a self, arena: &'a Bump) -> ValueRef<'a> {
        let borrow = |inner: &'a Self| inner.borrow(arena);
        match self {
            Self::Text(text) => ValueRef::Text(text),
            Self::Number(number) => ValueRef::Number(&number.0),
            Self::Binary(bytes) => ValueRef::Binary(bytes),
            Self::Bool(value) => ValueRef::Bool(*value),
            Self::Null => ValueRef::Null,
            Self::List(elements) => ValueRef::List(arena.alloc_slice_fill_iter(elements.iter().map(borrow))),
            Self::Map(entries) => ValueRef::Map(borrow_attributes(entries, arena)),
            Self::Set(members) => {
                let kind = members.first().and_then(Self::scalar_type).unwrap_or(ScalarType::Text);
                ValueRef::Set(kind, arena.alloc_slice_fill_iter(members.iter().map(borrow)))
            }
        }
    }

    /// Lends the value to a function. For a scalar this allocates nothing.
    pub(crate) fn with_ref<R>(&self, borrower: impl FnOnce(ValueRef<'_>) -> R) -> R {
        borrower(self.borrow(&Bump::new()))
    }
}

pub(crate) fn borrow_attributes<'a>(item: &'a Attributes, arena: &'a Bump) -> AttributesRef<'a> {
    AttributesRef(arena.alloc_slice_fill_iter(item.iter().map(|(name, value)| (name.as_str(), value.borrow(arena)))))
}

impl Tree for Value {
    fn from_scalar(value: ValueRef<'_>) -> Self {
        match value {
            ValueRef::Text(text) => Self::Text(text.to_owned()),
            ValueRef::Number(text) => Self::Number(Number(text.to_owned())),
            ValueRef::Binary(bytes) => Self::Binary(bytes.to_vec()),
            ValueRef::Bool(value) => Self::Bool(value),
            _ => Self::Null,
        }
    }

    fn from_entries(container: AttributeType, entries: impl Iterator<Item = (String, Self)>) -> Self {
        match container {
            AttributeType::Map => Self::Map(entries.collect()),
            AttributeType::List => Self::List(entries.map(|(_, element)| element).collect()),
            _ => Self::Set(entries.map(|(_, member)| member).collect()),
        }
    }
}

/// Prints the value for people, as `explain` and the design report show it.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Number(number) => f.write_str(&number.0),
            Self::Binary(bytes) => write!(f, "0x{}", hexadecimal(bytes)),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Null => f.write_str("null"),
            Self::List(elements) => write!(f, "{elements:?}"),
            Self::Map(entries) => write!(f, "{entries:?}"),
            Self::Set(members) => {
                let members: Vec<_> = members.iter().map(|member| format!("{member:?}")).collect();
                write!(f, "<<{}>>", members.join(", "))
            }
        }
    }
}
