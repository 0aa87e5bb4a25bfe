//! Where values are written to. JSON, [`Value`] and the SDK's `AttributeValue` are each built by a sink,
//! so the rules for encoding a Rust value stand once, in the serializer.

use std::collections::BTreeSet;

use super::{AttributeType, AttributesRef, Value, ValueRef};
use crate::design::{KeyAttribute, ScalarType};

/// Receives attribute values piece by piece.
pub trait ValueSink: Sized {
    /// Gives the name of the attribute or map entry whose value comes next.
    fn name(&mut self, name: &str);

    /// Writes a value that is not a list, a map or a set.
    fn scalar(&mut self, value: ValueRef<'_>);

    /// Writes a member of the set that is open.
    fn set_member(&mut self, member: ValueRef<'_>) {
        self.scalar(member);
    }

    /// Starts a list, a map or a set.
    fn open(&mut self, container: AttributeType);

    /// Ends the list, map or set that was opened last.
    fn close(&mut self, container: AttributeType);

    /// Takes note of something about the Rust value that its attributes do not show.
    #[inline]
    fn note(&mut self, _note: Note) {}

    /// Writes a whole list, map or set.
    fn container(&mut self, container: AttributeType, write_content: impl FnOnce(&mut Self)) {
        self.open(container);
        write_content(self);
        self.close(container);
    }

    /// Writes an attribute or a map entry whose value is at hand.
    fn attribute(&mut self, name: &str, value: &Value) {
        self.name(name);
        value.with_ref(|value| value.write_to(self));
    }

    /// Writes a key attribute from its text form.
    #[inline]
    fn key(&mut self, attribute: KeyAttribute, text: &str) {
        self.name(attribute.name);
        match attribute.kind {
            ScalarType::Text => self.scalar(ValueRef::Text(text)),
            ScalarType::Number => self.scalar(ValueRef::Number(text)),
            ScalarType::Binary => self.scalar(ValueRef::Binary(&hex_simd::decode_to_vec(text).unwrap_or_default())),
        }
    }
}

/// What the serializer knows about a value beyond its attributes.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    /// The entry that has just been named says which variant of an enum its map is.
    Tag,
    /// A unit variant of this name.
    UnitVariant(&'static str),
    /// A struct, a variant or a skipped field. The number is the same each time that the same one comes.
    Shape(usize),
    /// A field that its helper wrote as `None`, and that is left out. The number stands for the field.
    LeftOut(usize),
    /// An entry of a Rust map that is stored beside the fields of a struct, or beside a tag.
    LooseEntry,
    /// An item whose struct has a flattened field.
    FlatteningItem,
    /// A value that reads back in some places and not in others, because serde cannot buffer it or does the buffering.
    Unusual,
}

impl Note {
    /// The shape that a name in the program's source stands for. `context` tells it from the same name in
    /// another place, since the linker may give both one address.
    #[inline]
    pub(crate) fn shape(name: &'static str, context: usize) -> Self {
        Self::Shape(name.as_ptr().addr().wrapping_add(context.rotate_right(12)))
    }
}

/// An owned attribute value that a [`TreeBuilder`] can build.
pub trait Tree: Sized {
    /// Copies a value that is not a list, a map or a set.
    fn from_scalar(value: ValueRef<'_>) -> Self;

    /// Builds a list, a map or a set. Only the entries of a map have names.
    fn from_entries(container: AttributeType, entries: impl Iterator<Item = (String, Self)>) -> Self;
}

/// A sink that builds owned values.
#[derive(Debug)]
pub struct TreeBuilder<T> {
    /// The finished values of the top level, followed by those of each container that is open.
    entries: Vec<(String, T)>,
    /// For each open container, its own name and where its entries start.
    open: Vec<(String, usize)>,
    next_name: String,
    pub(crate) notes: Notes,
}

/// The notes that a [`TreeBuilder`] has taken.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    /// The names of the entries, at any depth, that say which variant of an enum their map is.
    pub tags: BTreeSet<String>,
    pub unit_variants: BTreeSet<&'static str>,
    pub left_out: BTreeSet<usize>,
    pub loose_entries: usize,
}

impl<T: Tree> TreeBuilder<T> {
    pub(crate) fn new() -> Self {
        Self { entries: Vec::new(), open: Vec::new(), next_name: String::new(), notes: Notes::default() }
    }

    /// The top-level values, collected as the attributes of an item.
    pub(crate) fn take_item<I: FromIterator<(String, T)>>(&mut self) -> I {
        self.entries.drain(..).collect()
    }

    /// The top-level value, if one was written.
    pub(crate) fn take_value(&mut self) -> Option<T> {
        self.entries.pop().map(|(_, value)| value)
    }
}

impl<T: Tree> ValueSink for TreeBuilder<T> {
    fn note(&mut self, note: Note) {
        match note {
            Note::Tag => self.notes.tags.extend([self.next_name.clone()]),
            Note::UnitVariant(name) => self.notes.unit_variants.extend([name]),
            Note::LeftOut(field) => self.notes.left_out.extend([field]),
            Note::LooseEntry => self.notes.loose_entries += 1,
            Note::Shape(_) | Note::FlatteningItem | Note::Unusual => {}
        }
    }

    fn name(&mut self, name: &str) {
        name.clone_into(&mut self.next_name);
    }

    fn scalar(&mut self, value: ValueRef<'_>) {
        self.entries.push((std::mem::take(&mut self.next_name), T::from_scalar(value)));
    }

    fn open(&mut self, _: AttributeType) {
        self.open.push((std::mem::take(&mut self.next_name), self.entries.len()));
    }

    fn close(&mut self, container: AttributeType) {
        if let Some((name, start)) = self.open.pop() {
            let value = T::from_entries(container, self.entries.drain(start..));
            self.entries.push((name, value));
        }
    }
}

impl ValueRef<'_> {
    /// Copies the value into a [`Value`] or the SDK's `AttributeValue`.
    pub(crate) fn copied<T: Tree>(self) -> T {
        let mut builder = TreeBuilder::new();
        self.write_to(&mut builder);
        builder.take_value().unwrap_or_else(|| T::from_scalar(Self::Unknown))
    }
}

impl AttributesRef<'_> {
    /// Copies the item into [`Attributes`](super::Attributes) or the SDK's [`Item`](crate::Item).
    pub(crate) fn copied<I: FromIterator<(String, T)>, T: Tree>(self) -> I {
        let mut builder = TreeBuilder::new();
        self.write_to(&mut builder);
        builder.take_item()
    }
}
