//! What the keys of an entity that has been read say about its fields.

use std::borrow::Cow;

use super::{EntityModel, KeyBinding, StoredEntity};
use crate::Result;
use crate::design::FieldRole;
use crate::keys::{self, KeySplit, PartSource, PrimaryKeyRef};
use crate::value::{AttributesRef, CodecError, ValueRef};

impl<'a> StoredEntity<'a> {
    /// The canonical text of a field that has no attribute, if a key has it.
    pub(super) fn text_from_keys(self, field: usize) -> Result<Option<&'a str>, CodecError> {
        match self.recover_from_keys(field) {
            Some((binding, text)) => self.check_settled(binding, field).map(|()| Some(text)),
            None if self.model.field(field).role == FieldRole::KeyOnly => {
                self.check_has_no_key_with(field).map(|()| None)
            }
            None => Ok(None),
        }
    }

    /// Finds a field in the key attribute that keeps the most of it. Returns that attribute and the canonical text.
    pub(crate) fn recover_from_keys(self, field: usize) -> Option<(&'static KeyBinding, &'a str)> {
        let find = |lossless: bool| {
            self.model.bindings.iter().find_map(|binding| {
                binding.template.slot(field).filter(|slot| slot.is_lossless() == lossless)?;
                Some((binding, self.key_part(binding, field)?))
            })
        };
        find(true).or_else(|| find(false))
    }

    /// Refuses an item that has a key for a field, given that the field could not be read from any.
    fn check_has_no_key_with(self, field: usize) -> Result<(), CodecError> {
        let mut holders = self.model.bindings.iter().filter(|binding| binding.has_part(field));
        let Some(unread) = holders.find(|binding| self.head.get(binding.attribute.name).is_some()) else {
            return Ok(());
        };
        let why = format!(
            "it is stored only in `{}`, which does not fit \"{}\"",
            unread.attribute.name, unread.template.source
        );
        Err(CodecError::new(why).in_field(self.model.field(field).name))
    }

    /// Refuses to take a field from a key in which its place is uncertain.
    fn check_settled(self, binding: &KeyBinding, field: usize) -> Result<(), CodecError> {
        let KeyBinding { attribute, template, .. } = binding;
        let stored = &|field| self.model.stored_text(self.head, field);
        let Some(unsettled) = keys::unsettled_field(template, self.head.text(attribute.name).unwrap_or(""), stored)
        else {
            return Ok(());
        };
        if template.slots.iter().take_while(|slot| slot.field != unsettled).any(|slot| slot.field == field) {
            return Ok(());
        }
        let (source, name) = (template.source, self.model.field(unsettled).attribute);
        let why =
            format!("its key fits \"{source}\" in more than one way, and it has no attribute `{name}` to tell which");
        Err(CodecError::new(why))
    }

    /// Which of the splits of its primary key is this entity's.
    pub(crate) fn key_split(self) -> KeySplit {
        let parts = &|field, out: &mut String| keys::append_part(self.text_of(field).ok().flatten(), out);
        let key = PrimaryKeyRef::of(self.head, self.model.design.table.primary);
        key.map(|key| key.split_by(self.model.design, parts)).unwrap_or_default()
    }

    /// Whether this is another entity than the one that is meant, though the two would have the same key.
    pub(crate) fn is_split_otherwise(self, split: &KeySplit) -> Result<bool> {
        split
            .texts()
            .try_fold(false, |so_far, (field, text)| Ok(so_far || self.text_of(field)?.as_deref() != Some(text)))
    }

    /// Whether a key attribute may hold a value of a field that a read does not take from there.
    pub(crate) fn may_hide_value(self, binding: &KeyBinding, field: usize) -> bool {
        let as_read =
            || keys::encode_slot(self.model.design, binding.template.slot(field)?, &self.text_of(field).ok()??).ok();
        let in_key =
            || keys::encode_slot(self.model.design, binding.template.slot(field)?, self.key_part(binding, field)?).ok();
        self.head.field(self.model.field(field)).is_none()
            && self.head.get(binding.attribute.name).is_some()
            && in_key().is_none_or(|part| Some(part) != as_read())
    }

    pub(super) fn key_part(self, binding: &KeyBinding, field: usize) -> Option<&'a str> {
        let in_arena = |text: Cow<'a, str>| match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => &*self.buffers.arena.alloc_str(&text),
        };
        let key = in_arena(self.head.get(binding.attribute.name)?.key_text(binding.attribute.kind)?);
        keys::part_of(binding.template, key, field, &|field| self.model.stored_text(self.head, field)).map(in_arena)
    }

    /// Refuses fields that contradict the primary key, since writing them back would create a second item.
    pub(super) fn check_key(self, parts: PartSource<'_>) -> Result<()> {
        let mut key = self.buffers.key.borrow_mut();
        let primary = self.model.bindings.iter().take_while(|binding| binding.is_primary);
        for binding @ KeyBinding { attribute, template, .. } in primary.filter(|key| !key.template.slots.is_empty()) {
            key.clear();
            let is_rendered = binding.format(self.model.design).render_into(&mut key, parts).is_ok();
            let stored = self.head.get(attribute.name).and_then(|value| value.key_text(attribute.kind));
            if !is_rendered || stored.as_deref() != Some(&key) {
                let (source, name) = (template.source, attribute.name);
                let why = format!("its fields contradict its key: by \"{source}\" they give another `{name}`");
                return Err(self.undecodable(&CodecError::new(why)));
            }
        }
        Ok(())
    }
}

impl EntityModel {
    /// The attribute of a field, if it is a string. It shows where the field's part of a key ends.
    pub(crate) fn stored_text<'a>(&self, item: AttributesRef<'a>, field: usize) -> Option<&'a str> {
        if let ValueRef::Text(text) = item.field(self.field(field))? { Some(text) } else { None }
    }
}
