//! Protects an index key that may be the only copy of a value.
//!
//! An item that another program wrote may hold a field in a key alone. If the field is required, a read takes it from
//! there, and it is given an attribute before the key is removed. If it is optional or has a default, the key may just
//! as well be stale. A read then ignores the key, and only a write that names the field replaces it.

use super::ReadScope;
use super::builder::{PlanBuilder, Planning};
use super::updated_fields::UpdatedFields;
use crate::Result;
use crate::design::ItemKind;
use crate::expressions::{DocumentPath, Expr};
use crate::mapping::{DecodeBuffers, KeyBinding, Location, StoredEntity};
use crate::value::{Attributes, borrow_attributes};

/// Whether a key may hold a value for a field that reads as `None` or as its default. If the entity has not been read,
/// the plan assumes that it does not.
fn may_hide(builder: &mut PlanBuilder, binding: &KeyBinding, field: usize, harmless: Expr) -> Planning<bool> {
    let is_safe = has_attribute_or_no_key(builder, binding, field).or(harmless);
    if !builder.has_read(ReadScope::Head) || is_safe.holds(builder.required_item(ItemKind::Head)?) {
        builder.assume(is_safe)?;
        return Ok(false);
    }
    builder.require_field_unchanged(field)?;
    builder.require_unchanged(DocumentPath::attribute(binding.attribute.name))?;
    Ok(builder.required_entity(ReadScope::Head)?.may_hide_value(binding, field))
}

fn has_attribute_or_no_key(builder: &PlanBuilder, binding: &KeyBinding, field: usize) -> Expr {
    builder.has_attribute(field).or(Expr::missing(DocumentPath::attribute(binding.attribute.name)))
}

/// The key attributes of an index, each with every part of it that a read does not take from there.
fn unrecovered_parts(builder: &PlanBuilder, index: usize) -> Vec<(&'static KeyBinding, usize)> {
    let model = builder.model;
    let bindings =
        model.bindings.iter().filter(|binding| binding.indexes.contains(&index) && binding.own_field.is_none());
    let parts = bindings.flat_map(|binding| binding.template.slots.iter().map(move |slot| (binding, slot.field)));
    parts.filter(|(_, field)| !model.is_recovered_from_keys(*field)).collect()
}

/// Whether an update must leave the keys of an index as they are.
pub(super) fn freezes_index(fields: &mut UpdatedFields, index: usize) -> Planning<bool> {
    for (binding, field) in unrecovered_parts(fields.builder, index) {
        if !fields.is_changed(field) && may_hide(fields.builder, binding, field, Expr::FALSE)? {
            check_no_change_is_lost(fields.builder, index, field, |other| Ok(fields.is_changed(other)))?;
            return Ok(true);
        }
    }
    Ok(false)
}

/// The attributes that a `replace` with this head must leave as they are. It cannot have changed a field that still has
/// the value of a missing attribute.
pub(super) fn kept_by_replace(builder: &mut PlanBuilder, new: &Attributes) -> Planning<Vec<&'static str>> {
    let model = builder.model;
    let mut kept = Vec::new();
    for index in 0..model.design.indexes.len() {
        for (binding, field) in unrecovered_parts(builder, index) {
            let text = |value| model.text_of(field, value).ok();
            let key = DocumentPath::attribute(binding.attribute.name);
            let stays = new.get(binding.attribute.name).map_or(Expr::FALSE, |new| Expr::is(key, Some(new.clone())));
            if text(new.get(model.field(field).attribute)) == text(None) && may_hide(builder, binding, field, stays)? {
                let (stored, buffers) = (builder.required_entity(ReadScope::Head)?, DecodeBuffers::default());
                let new = StoredEntity::of_head(model, borrow_attributes(new, &buffers.arena), &buffers);
                check_no_change_is_lost(builder, index, field, |other| {
                    Ok(new.text_of(other)? != stored.text_of(other)?)
                })?;
                let keys = model.bindings.iter().filter(|key| key.indexes.contains(&index) && key.own_field.is_none());
                kept.extend(keys.map(|key| key.attribute.name).chain([model.field(field).attribute]));
            }
        }
    }
    Ok(kept)
}

/// Refuses a write that changes a `key_only` field, where the keys that hold it have to stay for the sake of another.
fn check_no_change_is_lost(
    builder: &PlanBuilder,
    index: usize,
    hidden: usize,
    is_changed: impl Fn(usize) -> Result<bool>,
) -> Result<()> {
    let model = builder.model;
    for field in model.design.indexes[index].keys.slots().map(|slot| slot.field) {
        if model.form(field).location() == Location::KeysOnly && is_changed(field)? {
            let (subject, name, hidden) = (builder.write.subject(), model.field(field).name, model.field(hidden).name);
            bail!(
                InvalidRequest,
                "`{name}` of {subject} is stored in an index's keys, which may hold the only copy of `{hidden}`: \
                 set `{hidden}` too, in an update"
            );
        }
    }
    Ok(())
}

/// Gives an attribute to each required field whose only copy is in a key that is about to be removed.
pub(super) fn save_parts(fields: &mut UpdatedFields, binding: &KeyBinding) -> Planning {
    let model = fields.builder.model;
    for field in binding.template.slots.iter().map(|slot| slot.field) {
        if model.form(field).location() != Location::Attribute
            || !model.is_recovered_from_keys(field)
            || fields.is_changed(field)
            || model.design.primary.is_lossless(field)
        {
            continue;
        }
        let path = fields.builder.field_path(field);
        let is_safe = has_attribute_or_no_key(fields.builder, binding, field);
        if !fields.builder.has_read(ReadScope::Head) || is_safe.holds(fields.builder.required_item(ItemKind::Head)?) {
            fields.builder.assume(is_safe)?;
            continue;
        }
        let value = fields.value(field)?;
        if !fields.builder.step(ItemKind::Head)?.actions().iter().any(|action| action.path == path) {
            fields.builder.assign(path, value)?;
        }
    }
    Ok(())
}
