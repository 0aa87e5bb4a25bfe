//! Compares an entry of an index with the fields that it holds. The index's keys may be stale, or spelled otherwise.

use super::{FieldValues as _, Location, StoredEntity};
use crate::Result;
use crate::design::{AccessPath, AttributeEncoding, KeyAttribute, KeyRole, Template};
use crate::keys::{self, KeyFormat};
use crate::value::ValueRef;

impl StoredEntity<'_> {
    /// A quick test that the keys of an index repeat the attributes of their parts to the letter, as they do in an item
    /// that this design wrote. It decodes nothing, and may fail for keys that are right.
    pub(crate) fn has_usual_keys(self, index: usize) -> bool {
        let attribute = |position: usize, out: &mut String| {
            let field = self.model.field(position);
            let is_own_text = matches!(field.encoding, AttributeEncoding::Part(_) | AttributeEncoding::Time { .. })
                && self.model.locations[position] != Location::EpochSeconds;
            match self.head.field(field).filter(|_| is_own_text) {
                Some(ValueRef::Text(text) | ValueRef::Number(text)) => keys::append_part(Some(text), out),
                _ => false,
            }
        };
        let mut key = self.buffers.key.borrow_mut();
        self.index_formats(index).all(|format| {
            key.clear();
            let stored = self.head.get(format.attribute.name).and_then(|value| value.key_text(format.attribute.kind));
            format.render_into(&mut key, &attribute).unwrap_or(false) && stored.as_deref() == Some(&key)
        })
    }

    /// The keys that the fields give the entity in an index, unless one of their parts is `None`.
    pub(crate) fn keys_by_fields(mut self, index: usize) -> Result<Option<Vec<String>>> {
        let formats = self.index_formats(index);
        let render = |format: KeyFormat<'_>| {
            // A value that does not fit its slot has no place in the index.
            self.with_parts(format.template, |parts| Ok(format.render(parts).ok().flatten()))
        };
        formats.map(render).collect()
    }

    /// Whether the `when` of an index holds, or reads a field that the index does not project.
    pub(crate) fn may_be_admitted(mut self, index: usize) -> Result<bool> {
        let Some(fields) = self.model.design.indexes[index].when_fields else { return Ok(true) };
        Ok(!fields.iter().all(|field| self.is_projected(*field)) || self.index_admits(index)?)
    }

    fn index_formats(self, index: usize) -> impl Iterator<Item = KeyFormat<'static>> + use<> {
        let design = self.model.design;
        let format = move |(attribute, template): (KeyAttribute, &'static Template)| KeyFormat {
            design,
            template,
            attribute,
            role: KeyRole::Partition,
        };
        let access = AccessPath::Index(index);
        design.schema(access).attributes().zip(design.keys(access).templates()).map(format)
    }
}
