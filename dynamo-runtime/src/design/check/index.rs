//! The checks of an entity's use of an index, and of what its accessor returns.

use super::message::{Buffer, refuse};
use super::{attribute, field, key, suggestion};
use crate::design::iter::{any, any_access_path, find_position};
use crate::design::{AccessPath, EntityDesign, FieldRole, IndexProjection, text};

/// Checks one `index(..)` that returns its entity, apart from its templates.
///
/// # Panics
/// As [`index_declaration`] and [`index_projection`] do.
#[track_caller]
pub const fn index(entity: &EntityDesign, index: usize) {
    index_declaration(entity, index);
    index_projection(entity, index, entity.name, None);
}

/// Checks one `index(..)` of an entity, apart from its templates and what it returns.
///
/// # Panics
/// If the table has no such index, an item could not leave it, or it lacks an attribute that every
/// read needs.
#[track_caller]
pub const fn index_declaration(entity: &EntityDesign, index: usize) {
    let declared = &entity.indexes[index];
    let Some(design) = declared.index else {
        let mut message = suggestion::unknown_index(entity.table, declared.on);
        if text::equal(declared.on, declared.accessor) {
            message.append("\n  help: to use an index under a name other than its own, add `on = \"...\"`", &[]);
        }
        message.refuse()
    };
    // An optional part needs no such check, because an attribute is removed whenever one of its parts is `None`.
    if declared.when_fields.is_some()
        && !any!(design.keys.partition, |key| can_remove(entity, index, key.name))
        && !any!(design.keys.sort, |key| can_remove(entity, index, key.name))
        && key::are_valid(entity, AccessPath::Index(index))
    {
        refuse(
            "`when` could not take an item out of the index \"{0}\", so `{1}` would return items for which it is false\
             \n  note: an item leaves an index by losing a key attribute, but every key attribute of this index is \
             also in the primary key, a field's own attribute or a key of another index\
             \n  help: give the index a key attribute of its own on `{2}`, or drop `when` and filter the query",
            &[declared.on, declared.accessor, entity.table.name],
        );
    }
    if matches!(design.projection, IndexProjection::All) {
        return;
    }
    let missing = find_position!(0..entity.fields.len(), |at| {
        is_always_read(entity, index, at) && !design.projects(entity.table, entity.fields[at].attribute)
    });
    let Some(missing) = missing else { return };
    let field = &entity.fields[missing];
    let format = if matches!(field.role, FieldRole::Ttl) {
        "the index \"{0}\" does not project \"{1}\", the `ttl` of `{2}`, so `{3}` would return expired items\
         \n  help: add \"{1}\" to the index's `project(..)` on `{4}`"
    } else {
        "the index \"{0}\" does not project \"{1}\", and `{3}` could not read it from the key, where \
         `<{5}:plain>` is not escaped\
         \n  help: add \"{1}\" to the index's `project(..)` on `{4}`, or write `<{5}>`"
    };
    refuse(format, &[declared.on, field.attribute, entity.name, declared.accessor, entity.table.name, field.name])
}

/// Checks that an index holds every field of the type that its accessor returns.
///
/// `returned` is that type's name. `fields` are the Rust names of its fields, or `None` for the whole entity.
///
/// # Panics
/// If the index lacks one of them.
#[track_caller]
pub const fn index_projection(entity: &EntityDesign, index: usize, returned: &str, fields: Option<&[&str]>) {
    let Some(design) = entity.indexes[index].index else { return };
    if matches!(design.projection, IndexProjection::All) {
        return;
    }
    let access = AccessPath::Index(index);
    let mut missing = Buffer::new();
    let mut attributes = Buffer::new();
    let mut can_list = true;
    let mut at = 0;
    while at < entity.fields.len() {
        let field = &entity.fields[at];
        let is_wanted = match fields {
            Some(names) => text::contains(names, field.name),
            None => true,
        };
        if is_wanted && !entity.provides(access, at) && !is_reported_elsewhere(entity, index, at) {
            missing.append_to_list("`", field.name);
            attributes.append_to_list(
                "\"",
                match design.lacking(entity.table, field) {
                    Some(name) => name,
                    None => field.attribute,
                },
            );
            can_list &= field.is_attribute();
        }
        at += 1;
    }
    if missing.is_empty() || !key::are_valid(entity, access) || !key::are_valid(entity, AccessPath::Table) {
        return;
    }
    let declared = &entity.indexes[index];
    let mut message = Buffer::format(
        "`{0}` returns `{1}`, but the index \"{2}\" does not hold {3}, so results would fail to decode or come \
         back incomplete",
        &[declared.accessor, returned, declared.on, missing.as_str()],
    );
    let narrow = match fields {
        Some(_) => "\n  help: take {1} out of `{0}`",
        None => "\n  help: add `returns = SomeProjection`, a `#[derive(DynamoProjection)]` struct without {1}",
    };
    message.append(narrow, &[returned, missing.as_str()]);
    let widen = if can_list {
        "\n  help: or add {0} to the index's `project(..)` on `{1}`"
    } else {
        "\n  help: or take `project` off the index on `{1}`: chunks, flattened and `key_only` fields cannot be listed"
    };
    message.append(widen, &[attributes.as_str(), entity.table.name]);
    message.refuse()
}

/// Whether nothing but this index writes the attribute, so that removing it takes an item out of the index alone.
const fn can_remove(entity: &EntityDesign, index: usize, name: &str) -> bool {
    let Some(template) = attribute::template_in(entity, AccessPath::Index(index), name) else { return false };
    if let Some(slot) = template.only_slot() {
        let field = &entity.fields[slot.field];
        if field.is_attribute() && text::equal(field.attribute, name) {
            return false;
        }
    }
    !any_access_path!(entity, |access| match access {
        AccessPath::Index(other) if other == index => false,
        _ => attribute::role_in(entity, access, name).is_some(),
    })
}

/// Whether every read of the index needs a field's attribute, whichever type the read returns.
const fn is_always_read(entity: &EntityDesign, index: usize, position: usize) -> bool {
    let field = &entity.fields[position];
    matches!(field.role, FieldRole::Ttl) || field.is_attribute() && is_ambiguous(entity, index, position)
}

/// Whether another check already reports the error if the index lacks this field.
const fn is_reported_elsewhere(entity: &EntityDesign, index: usize, field: usize) -> bool {
    match entity.fields[field].role {
        FieldRole::KeyOnly => field::is_lost(entity, field) || is_ambiguous(entity, index, field),
        _ => is_always_read(entity, index, field),
    }
}

/// Whether the index's copy of an item has a key in which the end of this field cannot be found.
const fn is_ambiguous(entity: &EntityDesign, index: usize, field: usize) -> bool {
    let primary = entity.primary.as_lists();
    let keys = entity.indexes[index].keys;
    let lists = [primary.partition, primary.sort, keys.partition, keys.sort];
    any!(&lists, |templates| {
        any!(templates, |template| matches!(template.slot(field), Some(slot) if slot.is_ambiguous()))
    })
}
