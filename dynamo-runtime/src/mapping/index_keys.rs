//! Decides whether an entity is in an index, and under which keys.
//!
//! A put, an update, an audit and a backfill all go by this one calculation. They differ only in where they find the
//! values of the fields.

use super::{EntityModel, KeyBinding};
use crate::design::{Slot, Template};
use crate::keys::{self, PartSource, PartTexts};
use crate::value::CodecError;
use crate::{Error, Result};

/// The values of an entity's fields, as far as its index keys depend on them.
pub(crate) trait FieldValues {
    type Error: From<Error>;

    /// Whether the value of a field is known without a read.
    fn is_at_hand(&self, _field: usize) -> bool {
        true
    }

    /// The canonical text of a slot's field, or `None` if the field's value is `None`.
    fn text(&mut self, slot: &Slot) -> Result<Option<String>, Self::Error>;

    /// Whether the `when` of the index at a position holds.
    fn index_admits(&mut self, index: usize) -> Result<bool, Self::Error>;

    /// Lends a source for the parts of a template.
    fn with_parts<R>(
        &mut self,
        template: &Template,
        user: impl FnOnce(PartSource<'_>) -> Result<R>,
    ) -> Result<R, Self::Error> {
        let texts = template.slots.iter().map(|slot| Ok((slot.field, self.text(slot)?)));
        let texts = PartTexts(texts.collect::<Result<_, Self::Error>>()?);
        Ok(user(&texts.source()).map_err(keys::without_value)?)
    }
}

/// The fields of a whole entity that is being written.
#[derive(Clone, Copy)]
pub(crate) struct GivenFields<'a> {
    pub parts: PartSource<'a>,
    pub index_admits: &'a dyn Fn(usize) -> bool,
}

impl FieldValues for GivenFields<'_> {
    type Error = Error;

    fn text(&mut self, slot: &Slot) -> Result<Option<String>> {
        let mut text = String::new();
        Ok((self.parts)(slot.field, &mut text).then_some(text))
    }

    fn index_admits(&mut self, index: usize) -> Result<bool> {
        Ok((self.index_admits)(index))
    }

    fn with_parts<R>(&mut self, _: &Template, user: impl FnOnce(PartSource<'_>) -> Result<R>) -> Result<R> {
        user(self.parts)
    }
}

impl EntityModel {
    /// The text that a key attribute should have, or `None` where the item should not have the attribute.
    ///
    /// A key attribute that is also a field is written whether or not the entity is in the index.
    pub(crate) fn expected_key<V: FieldValues>(
        &self,
        binding: &KeyBinding,
        fields: &mut V,
    ) -> Result<Option<String>, V::Error> {
        let mut is_written = binding.own_field.is_some();
        for index in &binding.indexes {
            is_written = is_written || self.is_in_index(*index, fields)?;
        }
        if !is_written {
            return Ok(None);
        }
        fields.with_parts(binding.template, |parts| self.render_key(binding, parts))
    }

    /// An entity is in an index if none of the parts of its keys is `None`, and the index's `when` holds.
    fn is_in_index<V: FieldValues>(&self, index: usize, fields: &mut V) -> Result<bool, V::Error> {
        let has_parts = |fields: &mut V, at_hand: bool| {
            for slot in self.design.indexes[index].keys.slots().filter(|slot| self.field(slot.field).optional) {
                if fields.is_at_hand(slot.field) == at_hand && fields.text(slot)?.is_none() {
                    return Ok(false);
                }
            }
            Ok::<_, V::Error>(true)
        };
        // The values at hand are tested first, since they may settle the question without a read.
        Ok(has_parts(fields, true)? && fields.index_admits(index)? && has_parts(fields, false)?)
    }

    /// Renders a key attribute. Where the attribute is a field's only copy, it must keep all of the field's value.
    fn render_key(&self, binding: &KeyBinding, parts: PartSource<'_>) -> Result<Option<String>> {
        let key = binding.format(self.design).render(parts)?;
        if let (Some(field), Some(slot), Some(key)) = (binding.own_field, binding.template.only_slot(), &key)
            && !slot.is_lossless()
        {
            let mut value = String::new();
            parts(field, &mut value);
            if keys::decode_slot(slot, key) != value {
                let source = binding.template.source;
                let why = format!("the value is finer than \"{source}\" keeps, and that is its only copy; round it");
                return Err(self.unstorable(&CodecError::new(why).in_field(binding.attribute.name)));
            }
        }
        Ok(key)
    }
}
