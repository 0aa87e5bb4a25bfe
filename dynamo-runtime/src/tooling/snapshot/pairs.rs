//! Which record of the earlier design became which of the later. Stored data does not know Rust's
//! names, so those are only one clue.

use super::named::Named;

/// A record and its name.
pub(super) type Entry<'a, T> = (&'a String, &'a T);

/// Whether an earlier record and a later one are the same thing.
pub(super) type Clue<'c, T> = &'c dyn Fn(Entry<'_, T>, Entry<'_, T>) -> bool;

pub(super) struct Pairs<'a, T> {
    pub kept: Vec<(Entry<'a, T>, Entry<'a, T>)>,
    pub removed: Vec<Entry<'a, T>>,
    pub added: Vec<Entry<'a, T>>,
}

impl<'a, T> Pairs<'a, T> {
    /// Each clue pairs what the stronger ones before it have left.
    pub(super) fn new(old: &'a Named<T>, new: &'a Named<T>, clues: &[Clue<'_, T>]) -> Self {
        let mut kept = Vec::new();
        let mut removed = old.iter().collect::<Vec<_>>();
        let mut added = new.iter().collect::<Vec<_>>();
        for clue in clues {
            removed.retain(|old| {
                let found = added.iter().position(|new| clue(*old, *new));
                kept.extend(found.map(|at| (*old, added.remove(at))));
                found.is_none()
            });
        }
        Self { kept, removed, added }
    }

    pub(super) fn by_name(old: &'a Named<T>, new: &'a Named<T>) -> Self {
        Self::new(old, new, &[&|old, new| old.0 == new.0])
    }

    /// Whether both names of a pair are in both designs, so that it is likelier a mix-up than a rename.
    pub(super) fn is_swap(&self, old: &str, new: &str) -> bool {
        self.earlier(old).is_some() && self.kept.iter().any(|(earlier, _)| earlier.0 == new)
    }

    /// The earlier record that a later name stands for.
    pub(super) fn earlier(&self, name: &str) -> Option<Entry<'a, T>> {
        self.kept.iter().find(|(_, new)| new.0 == name).map(|(old, _)| *old)
    }
}
