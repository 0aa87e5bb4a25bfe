//! Keys that can be split into parts in more than one way, because a `:plain` part may contain the literal after it.

use super::{NO_STORED_TEXT, PartSource, PartTexts, unsettled_field};
use crate::design::Template;

/// The texts of the `:plain` parts of such a key, which tell the entity that is meant from the others that would have
/// the same key. It is empty for every other key.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeySplit(PartTexts);

impl KeySplit {
    /// Takes the texts from the values that some keys were rendered from. Each key comes with its template.
    pub(crate) fn of<'a>(keys: impl Iterator<Item = (&'a Template, &'a str)>, parts: PartSource<'_>) -> Self {
        let unsettled = keys.filter(|(template, key)| unsettled_field(template, key, NO_STORED_TEXT).is_some());
        let slots = unsettled.flat_map(|(template, _)| template.slots).filter(|slot| slot.is_ambiguous());
        Self(PartTexts::collect(slots.map(|slot| slot.field), parts))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.0.is_empty()
    }

    pub(crate) fn text(&self, field: usize) -> Option<&str> {
        self.0.get(field)
    }

    /// Each field with its text.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.0.0.iter().filter_map(|(field, text)| Some((*field, text.as_deref()?)))
    }

    /// The splits that a chunk's key may have been derived from, the right one first. Stored format version 1 took the
    /// shortest text for each `:plain` part, as an empty split does.
    pub(crate) fn for_chunks(&self) -> impl Iterator<Item = &Self> {
        static SHORTEST: KeySplit = KeySplit(PartTexts(Vec::new()));
        std::iter::once(self).chain((!self.is_empty()).then_some(&SHORTEST))
    }
}
