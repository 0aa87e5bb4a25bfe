//! Plans an update: the caller's changes, and what has to follow them.

use super::builder::{PlanBuilder, Planning};
use super::change::check_changes;
use super::updated_fields::UpdatedFields;
use super::{FieldChange, ReadScope, UpdateSpec, actions, chunks, conditions, enclosing, index_keys, markers, units};
use crate::design::{ItemKind, ScalarType};
use crate::expressions::{Action, ActionKind, Comparator, DocumentPath, Expr, IntegerRange};
use crate::mapping::{DecodeBuffers, LONGEST_DURATION, Location};
use crate::value::Value;
use crate::{ErrorKind, Result};

pub(super) fn plan(builder: &mut PlanBuilder, update: &UpdateSpec) -> Planning {
    let model = builder.model;
    if builder.has_read(ReadScope::Head) {
        builder.required_entity(ReadScope::Head)?;
    }
    let saved = update.difference.as_ref().map(|difference| difference.plan(builder)).transpose()?.unwrap_or_default();
    let mut changes: Vec<_> = saved.iter().chain(&update.changes).collect();
    check_changes(model, &changes)?;
    let managed = managed_changes(builder, &changes)?;
    if !managed.is_empty() {
        units::check_updated_at(builder)?;
    }
    changes.extend(&managed);
    let fields = &mut UpdatedFields { builder, changes: &changes, key_parts: &update.key_parts };
    index_keys::update(fields)?;
    markers::update(fields)?;
    check_expiry(fields)?;
    chunks::update(fields)?;
    for field in 0..model.design.fields.len() {
        if fields.is_changed(field) {
            update_head_field(fields, field)?;
        }
    }
    for undeclared in changes.iter().filter(|change| change.root_field.is_none()) {
        actions::plan(builder, undeclared)?;
    }
    chunks::resolve_foreign(builder, &update.foreign_chunks)?;
    chunks::restamp(builder, &update.foreign_chunks)?;
    // An update of one chunk alone does not touch the head. Its guard on the chunk shows that the entity exists.
    if builder.steps.is_empty() || builder.steps.iter().any(|step| step.item == ItemKind::Head) {
        builder.require_live()?;
    }
    let Some(check) = update.check else { return Ok(()) };
    builder.required_entity(ReadScope::HeadAndChunks)?;
    for reader in changes.iter().flat_map(|change| &change.reader).filter(|reader| reader.is_inside_conversion()) {
        conditions::require_unchanged(builder, reader)?;
    }
    let after = builder.known.after(model, &builder.steps).map_err(|error| builder.action_error(error))?;
    let checked = after.entity(model, &DecodeBuffers::default()).map_or(Ok(()), check);
    Ok(checked.map_err(|error| error.with_kind(ErrorKind::InvalidValue).prefixed("after the update, "))?)
}

/// Refuses a new time to live that can only be a mistake. A sum is left to DynamoDB if there is a time to add to.
fn check_expiry(fields: &mut UpdatedFields) -> Planning {
    let Some(ttl) = fields.builder.model.ttl.filter(|ttl| fields.is_changed(*ttl)) else { return Ok(()) };
    let has_read = fields.builder.has_read(ReadScope::Head);
    let operand = fields
        .changes_to(ttl)
        .find_map(|change| if let ActionKind::SetIfAbsent(value) = &change.action.kind { Some(value) } else { None });
    let model = fields.builder.model;
    let expiry = match operand {
        Some(value) => {
            let Value::Number(seconds) = model.form(ttl).to_attribute(value.clone())?.0 else { return Ok(()) };
            Some(seconds.0)
        }
        None if has_read || fields.assignment(ttl).is_some() => fields.expiry()?,
        None => {
            let longest_duration = Value::integer(LONGEST_DURATION);
            let is_time = Expr::compare(fields.builder.field_path(ttl), Comparator::Greater, longest_duration);
            return Ok(fields.builder.assume(is_time)?);
        }
    };
    units::check_expiry(fields.builder, expiry.as_deref())
}

/// The changes to `version` and `updated_at`. There are none where the caller changes only unversioned chunks.
fn managed_changes(builder: &mut PlanBuilder, given: &[&FieldChange]) -> Result<Vec<FieldChange>> {
    let model = builder.model;
    let is_unversioned = |item| matches!(item, ItemKind::Chunk(chunk) if !model.design.chunks[chunk].versioned);
    let mut changes = Vec::new();
    if !given.is_empty() && given.iter().all(|change| is_unversioned(change.action.path.item)) {
        return Ok(changes);
    }
    let known_version = model.version.map(|field| known_version(builder, field)).transpose()?.flatten();
    let mut change = |field, kind| {
        changes.push(FieldChange::of_field(model, field, Action { path: builder.field_path(field), kind }));
    };
    if let Some(field) = model.version {
        let next = known_version.and_then(|version| model.form(field).next_version(&version));
        let (least, greatest) = model.conversion(field).map_err(|error| model.unstorable(&error))?.range();
        let add_one = ActionKind::AddInteger { amount: 1, range: IntegerRange { least, greatest, has_zero: true } };
        change(field, next.map_or(add_one, |(_, value)| ActionKind::Set(value)));
    }
    if let Some(field) = model.updated_at {
        let form = model.form(field);
        change(field, ActionKind::Set(form.value_from_text(&form.time_text(builder.now)?)?));
    }
    Ok(changes)
}

/// The version that the entity has, unless it is left to DynamoDB to add one to it. That counts from zero where the
/// attribute is missing, though the field's default may be another number.
fn known_version(builder: &mut PlanBuilder, field: usize) -> Result<Option<String>> {
    let model = builder.model;
    if let Some(expected) = &builder.write.expected_version {
        return Ok(Some(expected.to_string()));
    }
    let Some(default) = model.text_of(field, None).ok().flatten().filter(|default| default != "0") else {
        return Ok(None);
    };
    let is_missing = builder.stored.is_some_and(|stored| stored.head.field(model.field(field)).is_none());
    let has_attribute = builder.has_attribute(field);
    builder.assume(if is_missing { has_attribute.not() } else { has_attribute })?;
    Ok(is_missing.then_some(default))
}

/// Plans the changes to one of the head's fields, in the form that the field's attribute has.
///
/// serde refuses an item that has a field under two names, so a write to the field also removes its aliases.
fn update_head_field(fields: &mut UpdatedFields, field: usize) -> Planning {
    let model = fields.builder.model;
    let form = model.form(field);
    let aliases = || model.field(field).aliases.iter().map(|alias| DocumentPath::attribute(*alias));
    let path = fields.builder.field_path(field);
    let head = fields.builder.known.item(ItemKind::Head);
    // Where the stored value is only in a key or under an alias, DynamoDB has nothing to build on.
    let is_elsewhere = path.find(head).is_none()
        && fields.builder.stored.is_some_and(|stored| matches!(stored.value(field), Ok(Some(_))));
    if form.is_updated_in_place() && !is_elsewhere {
        let changes = fields.changes_to(field);
        enclosing::plan_all(fields.builder, changes)?;
        if fields.assignment(field).is_none() && aliases().all(|alias| alias.find(head).is_none()) {
            return Ok(aliases().try_for_each(|alias| fields.builder.assume(Expr::missing(alias)))?);
        }
    } else {
        let value = match form.location() {
            Location::KeyAttribute(binding) => index_keys::expected_value(fields, &model.bindings[binding])?,
            Location::EpochSeconds => fields.expiry()?.map(|seconds| Value::from_key(ScalarType::Number, &seconds)),
            Location::Attribute => fields.value(field)?,
            // An attribute from before the field was `key_only` would be read again once the key is gone.
            Location::KeysOnly if !model.names_key_or_constant(field) => None,
            Location::KeysOnly | Location::Chunk(_) => return Ok(()),
        };
        fields.builder.assign(path, value)?;
    }
    Ok(aliases().try_for_each(|alias| fields.builder.assign(alias, None))?)
}
