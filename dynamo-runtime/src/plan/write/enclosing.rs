//! Plans changes inside a value that is not stored where their paths expect it.
//!
//! A map or a list may be left to its default, be under an alias, or be stored as a set. DynamoDB cannot write into it
//! then. So it is given the value that it reads as, changed here, and written whole.

use std::collections::BTreeMap;

use super::builder::{PlanBuilder, Planning};
use super::{FieldChange, ReadScope, actions};
use crate::design::ItemKind;
use crate::expressions::{Action, DocumentPath};
use crate::paths::Level;
use crate::value::{Attributes, PathSegment, Value};

/// Plans changes to one item.
pub(super) fn plan_all<'c>(builder: &mut PlanBuilder, changes: impl Iterator<Item = &'c FieldChange>) -> Planning {
    let mut displaced = BTreeMap::<&DocumentPath, (&Level, Vec<&FieldChange>)>::new();
    let mut in_place = Vec::new();
    for change in changes {
        let item = change.action.path.item;
        let is_known = builder.has_read(ReadScope::showing(item));
        match change
            .enclosing()
            .find(|(level, step)| is_known && !can_be_entered(level, step, builder.known.item(item)))
        {
            Some((level, _)) => displaced.entry(&level.path).or_insert((level, Vec::new())).1.push(change),
            None => in_place.push(change),
        }
    }
    for (level, changes) in displaced.into_values() {
        let stored = builder.required_item(level.path.item)?;
        let after = actions::apply(builder, &changes, &filled(builder, &changes, stored)?)?;
        changes.iter().try_for_each(|change| actions::require_source_unchanged(builder, change))?;
        for path in level.aliases().chain([level.path.clone()]) {
            builder.require_unchanged(path.clone())?;
            // The aliases of the head's own fields are removed for the field as a whole.
            if path == level.path || level.form.entity_field().is_none() || path.item != ItemKind::Head {
                builder.assign(path.clone(), path.find(&after).cloned())?;
            }
        }
    }
    in_place.into_iter().try_for_each(|change| actions::plan(builder, change))
}

/// The item with each value around these changes under its current name, and in the form that a write gives it.
pub(super) fn filled(builder: &PlanBuilder, changes: &[&FieldChange], stored: &Attributes) -> Planning<Attributes> {
    let mut item = stored.clone();
    for change in changes {
        for (level, step) in change.enclosing() {
            if can_be_entered(level, step, &item) {
                continue;
            }
            let alias = level.aliases().find(|alias| alias.find(&item).is_some());
            let found = level.path.find(&item).or(alias.as_ref().and_then(|alias| alias.find(&item)));
            let value =
                found.filter(|value| is_as_read(level, value, step)).cloned().or_else(|| level.read_and_encode(found));
            let value = value.filter(|value| is_container_for(value, step));
            let value = value.ok_or_else(|| builder.no_place(&change.action.path))?;
            let moves = alias.map(|alias| Action::assign(alias, None)).into_iter();
            item = Action::apply(
                &moves.chain([Action::assign(level.path.clone(), Some(value))]).collect::<Vec<_>>(),
                &item,
            )?;
        }
    }
    Ok(item)
}

fn can_be_entered(level: &Level, step: &PathSegment, item: &Attributes) -> bool {
    level.path.find(item).is_some_and(|value| is_as_read(level, value, step))
}

/// Whether a step into a stored value leads to what a read has there.
fn is_as_read(level: &Level, stored: &Value, step: &PathSegment) -> bool {
    let is_unconverted = || match (stored, level.reread(stored)) {
        (Value::Map(stored), Some(Value::Map(read))) => {
            read.iter().all(|(name, value)| stored.get(name).unwrap_or(&Value::Null) == value)
        }
        _ => true,
    };
    is_container_for(stored, step) && (!level.is_converted || is_unconverted())
}

fn is_container_for(value: &Value, step: &PathSegment) -> bool {
    matches!((value, step), (Value::Map(_), PathSegment::Name(_)) | (Value::List(_), PathSegment::Index(_)))
}
