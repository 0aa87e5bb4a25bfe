//! The first bytes of an entity's keys, as a number.
//!
//! A table of n entities has n² pairs. Most differ in these bytes, which one operation shows.

use crate::design::EntityDesign;

/// Up to eight bytes that all of an entity's partition keys start with, and as many for its sort keys.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub(super) bytes: u128,
    /// The bits of `bytes` that are known.
    pub(super) known: u128,
}

/// The opening of each entity of a table.
pub const fn openings<const N: usize>(entities: &[&EntityDesign]) -> [Opening; N] {
    let mut openings = [Opening { bytes: 0, known: 0 }; N];
    let mut at = 0;
    while at < N {
        // Markers have other partition keys than their entity, and chunks other sort keys.
        if let EntityDesign { primary, uniques: [], chunks, .. } = entities[at] {
            openings[at].add(primary.partition.prefix, 0);
            if let (Some(sort), []) = (&primary.sort, chunks) {
                openings[at].add(sort.prefix, 64);
            }
        }
        at += 1;
    }
    openings
}

impl Opening {
    const fn add(&mut self, prefix: &str, mut shift: u32) {
        let (mut prefix, end) = (prefix.as_bytes(), shift + 64);
        while let [byte, rest @ ..] = prefix
            && shift < end
        {
            self.bytes |= (*byte as u128) << shift;
            self.known |= 0xFF << shift;
            prefix = rest;
            shift += 8;
        }
    }
}
