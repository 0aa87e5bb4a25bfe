//! The path to a value in one of an entity's items.

use std::borrow::Cow;
use std::fmt;

use crate::design::ItemKind;
use crate::value::{Attributes, PathSegment, Value};

/// A path such as `lines[0].quantity`, and the item that it is in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DocumentPath {
    pub item: ItemKind,
    /// This is empty for a value that is several attributes, such as a whole chunk.
    pub segments: Vec<PathSegment>,
}

impl DocumentPath {
    /// The path of a top-level attribute of the head.
    pub(crate) fn attribute(name: impl Into<Cow<'static, str>>) -> Self {
        Self::in_item(ItemKind::Head, name)
    }

    pub(crate) fn in_item(item: ItemKind, name: impl Into<Cow<'static, str>>) -> Self {
        Self { item, segments: vec![PathSegment::Name(name.into())] }
    }

    /// The name of the top-level attribute that the path starts at.
    pub(crate) fn attribute_name(&self) -> Option<&str> {
        if let PathSegment::Name(name) = self.segments.first()? { Some(name) } else { None }
    }

    pub(crate) fn is_nested(&self) -> bool {
        self.segments.len() > 1
    }

    /// The path of the map or list that holds the value. A top-level attribute has none.
    pub(crate) fn parent(&self) -> Option<Self> {
        let segments = self.segments.split_last()?.1.to_vec();
        (!segments.is_empty()).then_some(Self { segments, ..*self })
    }

    /// The path of the entry of this name in the same map.
    pub(crate) fn sibling(&self, name: &str) -> Self {
        let mut sibling = self.clone();
        sibling.segments.pop();
        sibling.segments.push(PathSegment::Name(name.to_owned().into()));
        sibling
    }

    /// The position in its list, if the value is an element of one.
    pub(crate) fn list_index(&self) -> Option<usize> {
        if let PathSegment::Index(index) = self.segments.last()? { Some(*index) } else { None }
    }

    /// Whether the two are the same path, or one leads into the other.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.item == other.item && self.segments.iter().zip(&other.segments).all(|(a, b)| a == b)
    }

    pub(crate) fn find<'a>(&self, item: &'a Attributes) -> Option<&'a Value> {
        item.get(self.attribute_name()?)?.at(&self.segments[1..])
    }

    /// Sets or removes the value at this path. The result is `None` where the item has no place for it.
    pub(crate) fn assign(&self, item: &mut Value, value: Option<Value>) -> Option<()> {
        let (last, parents) = self.segments.split_last()?;
        match (last, item.at_mut(parents)?, value) {
            (PathSegment::Name(name), Value::Map(entries), Some(value)) => {
                entries.insert(name.to_string(), value);
            }
            (PathSegment::Name(name), Value::Map(entries), None) => drop(entries.remove(&**name)),
            (PathSegment::Index(index), Value::List(elements), value) if *index < elements.len() => {
                elements.splice(index..=index, value);
            }
            _ => return None,
        }
        Some(())
    }
}

impl fmt::Display for DocumentPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::Placeholders::inline().path(self))
    }
}
