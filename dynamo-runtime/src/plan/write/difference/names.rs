//! Brings the stored values that a difference changes to their current names, from an alias or from their defaults.

use super::{Difference, differing, has_map};
use crate::value::{Attributes, Value};

impl Difference {
    /// `as_read` is what `stored` reads as.
    pub(super) fn under_current_names(&self, stored: Attributes, as_read: &Attributes) -> Attributes {
        let mut filled = self.moved_from_aliases(stored, as_read);
        fill(&mut filled, as_read, &self.old, &self.new);
        self.without_shadowed_aliases(filled)
    }

    fn without_shadowed_aliases(&self, values: Attributes) -> Attributes {
        let mut values = Value::Map(values);
        self.codec.remove_shadowed_aliases(&mut values);
        values.into_map()
    }

    /// Moves each changed map or list that is under an alias to its current name, with its unknown entries.
    ///
    /// Only serde knows the aliases inside a value. So one missing entry of each map is filled in at a time, and the
    /// entry that then turns out to be shadowed is its alias.
    fn moved_from_aliases(&self, mut stored: Attributes, as_read: &Attributes) -> Attributes {
        // No struct has this many, and a large map whose keys are spelled otherwise must not take a round for each.
        const MOST_ROUNDS: usize = 32;
        for _ in 0..MOST_ROUNDS {
            let mut filled = stored.clone();
            if !fill_first(&mut filled, as_read, &self.old, &self.new) {
                break;
            }
            let mut filled = self.without_shadowed_aliases(filled);
            restore(&mut filled, stored);
            stored = filled;
        }
        stored
    }
}

/// Gives each changed entry that is not stored under its name the value that it reads as.
fn fill(stored: &mut Attributes, as_read: &Attributes, old: &Attributes, new: &Attributes) {
    for name in differing(old, new) {
        let Some(read) = as_read.get(name) else { continue };
        let inner = stored.entry(name.clone()).or_insert_with(|| read.clone());
        if let (Value::Map(inner), Value::Map(read), Some(Value::Map(old)), Some(Value::Map(new))) =
            (inner, read, old.get(name), new.get(name))
        {
            fill(inner, read, old, new);
        }
    }
}

/// Does as [`fill`] does, but in each map only for the first entry that holds a map. Tells whether there was any.
fn fill_first(stored: &mut Attributes, as_read: &Attributes, old: &Attributes, new: &Attributes) -> bool {
    let mut has_filled = false;
    for name in differing(old, new) {
        if let (Some(Value::Map(inner)), Some(Value::Map(read)), Some(Value::Map(old)), Some(Value::Map(new))) =
            (stored.get_mut(name), as_read.get(name), old.get(name), new.get(name))
        {
            has_filled |= fill_first(inner, read, old, new);
        }
    }
    let mut missing = differing(old, new).filter(|name| !stored.contains_key(*name));
    let first = missing.find_map(|name| Some((name.clone(), as_read.get(name).filter(|read| has_map(read))?.clone())));
    first.map(|(name, read)| stored.insert(name, read)).is_some() || has_filled
}

/// In each map that has gained one entry and lost another, gives the one that it has gained the value that it has lost.
fn restore(filled: &mut Attributes, mut before: Attributes) {
    let mut gained = None;
    for (name, value) in filled {
        match (value, before.remove(name)) {
            (Value::Map(inner), Some(Value::Map(before))) => restore(inner, before),
            (value, None) => gained = Some(value),
            _ => {}
        }
    }
    if let Some((gained, (_, lost))) = gained.zip(before.pop_first()) {
        *gained = lost;
    }
}
