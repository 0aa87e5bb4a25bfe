//! The shapes of an entity that is being encoded, and which of them have read back before.
//!
//! A struct or a variant reads the same anywhere in an entity, so its name is its shape. But serde buffers what stands beside a
//! tag or a flattened field, and reads it by other rules. There each map and list has a shape of its own, which is a hash
//! of its place, its names and the types of its values.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::value::{AttributeType, Note, ValueRef, ValueSink};

/// The shapes that have read back. One that is pushed out by another is only checked again.
static KNOWN_SHAPES: [AtomicUsize; 1 << 12] = [const { AtomicUsize::new(0) }; 1 << 12];

fn place_of(shape: usize) -> &'static AtomicUsize {
    // Only the top bits of a product depend on every bit of the shape.
    &KNOWN_SHAPES[mix(0, shape) >> (usize::BITS - KNOWN_SHAPES.len().ilog2())]
}

/// The shapes of one entity that are not known to read back.
#[derive(Default)]
pub(super) struct NewShapes {
    shapes: Vec<usize>,
    is_unusual: bool,
    /// The first shape that came, which is the entity's, and the latest.
    first: usize,
    latest: usize,
    /// The open containers that serde will buffer, the outermost first.
    buffered: Vec<Buffered>,
}

#[derive(Clone, Copy)]
struct Buffered {
    hash: usize,
    /// A bit for the type of each value since the last name. So the length of a list does not count.
    types: usize,
    /// Whether the value after the last name is a tag.
    is_at_tag: bool,
}

impl Buffered {
    fn new(hash: usize) -> Self {
        Self { hash, types: 0, is_at_tag: false }
    }

    fn shape(self) -> usize {
        mix(self.hash, self.types)
    }
}

fn mix(hash: usize, more: usize) -> usize {
    const GOLDEN_RATIO: usize = (usize::MAX / 1_618_033_989 * 1_000_000_000) | 1;
    (hash.rotate_left(5) ^ more).wrapping_mul(GOLDEN_RATIO)
}

fn mix_text(hash: usize, text: &str) -> usize {
    text.bytes().fold(hash, |hash, byte| mix(hash, byte.into()))
}

impl NewShapes {
    /// Runs a check unless every shape is known to pass it, and remembers the shapes that have.
    #[inline]
    pub(super) fn check_with<E>(mut self, check: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        while !self.buffered.is_empty() {
            self.close_buffered();
        }
        if self.shapes.is_empty() && !self.is_unusual {
            return Ok(());
        }
        check()?;
        self.shapes.into_iter().for_each(|shape| place_of(shape).store(shape, Ordering::Relaxed));
        Ok(())
    }

    #[inline]
    fn add(&mut self, shape: usize) {
        if place_of(shape).load(Ordering::Relaxed) != shape {
            self.shapes.push(shape);
        }
    }

    fn add_buffered_value(&mut self, value: ValueRef<'_>) {
        let Some(open) = self.buffered.last_mut() else { return };
        open.types |= 1 << value.attribute_type() as usize;
        match value {
            ValueRef::Text(tag) if open.is_at_tag => open.hash = mix_text(open.hash, tag),
            // The buffer holds a number as a 64-bit integer or as a float.
            ValueRef::Number(digits) => self.is_unusual |= digits.len() > 19,
            _ => {}
        }
    }

    fn close_buffered(&mut self) {
        if let Some(closed) = self.buffered.pop() {
            self.add(closed.shape());
        }
    }
}

/// A sink that writes to another, and watches the shapes that pass.
pub(super) struct Watching<'a, S>(pub &'a mut S, pub &'a mut NewShapes);

impl<S: ValueSink> ValueSink for Watching<'_, S> {
    #[inline]
    fn name(&mut self, name: &str) {
        if let Some(open) = self.1.buffered.last_mut() {
            *open = Buffered::new(mix_text(open.shape(), name));
        }
        self.0.name(name);
    }

    #[inline(always)]
    #[allow(clippy::inline_always, reason = "the type of the value is a constant at each call")]
    fn scalar(&mut self, value: ValueRef<'_>) {
        if !self.1.buffered.is_empty() {
            self.1.add_buffered_value(value);
        }
        self.0.scalar(value);
    }

    #[inline]
    fn set_member(&mut self, member: ValueRef<'_>) {
        self.1.add_buffered_value(member);
        self.0.set_member(member);
    }

    #[inline]
    fn open(&mut self, container: AttributeType) {
        if let Some(outer) = self.1.buffered.last_mut() {
            outer.types |= 1 << container as usize;
            let inner = Buffered::new(mix(outer.hash, container as usize));
            self.1.buffered.push(inner);
        }
        self.0.open(container);
    }

    #[inline]
    fn close(&mut self, container: AttributeType) {
        if !self.1.buffered.is_empty() {
            self.1.close_buffered();
        }
        self.0.close(container);
    }

    #[inline]
    fn note(&mut self, note: Note) {
        let shapes = &mut *self.1;
        match (note, shapes.buffered.last_mut()) {
            (Note::Shape(shape) | Note::LeftOut(shape), Some(&mut open)) => shapes.add(mix(open.hash, shape)),
            (Note::Shape(shape) | Note::LeftOut(shape), None) => {
                shapes.first = if shapes.first == 0 { shape } else { shapes.first };
                shapes.latest = shape;
                shapes.add(mix(shapes.first, shape));
            }
            (Note::Tag, Some(open)) => open.is_at_tag = true,
            (Note::Tag | Note::FlatteningItem, None) => {
                let start = Buffered::new(mix(shapes.first, shapes.latest));
                shapes.buffered.push(Buffered { is_at_tag: matches!(note, Note::Tag), ..start });
            }
            (Note::LooseEntry, Some(open)) => open.hash = mix(open.hash, 1),
            (Note::Unusual, _) => shapes.is_unusual = true,
            _ => {}
        }
    }
}
