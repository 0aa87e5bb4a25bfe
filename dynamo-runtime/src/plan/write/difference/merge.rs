//! Applies the difference between two states of an entity to a third, the stored one.
//!
//! The stored values may be under aliases or left to their defaults, may have entries that the design does not know, and
//! may have been changed since the old state was read.

use std::collections::{BTreeMap, VecDeque};

use super::origins::{Origin, origins, unordered};
use super::{Difference, assignment, differing};
use crate::design::{FieldRole, ItemKind};
use crate::plan::write::builder::{PlanBuilder, Planning};
use crate::plan::write::{FieldChange, GuardReason, ReadScope};
use crate::value::{Attributes, CodecError, PathSegment, Value};

impl Difference {
    /// The changes to whole attributes that turn the stored entity into the merged one.
    pub(super) fn merge_into_stored(&self, builder: &mut PlanBuilder, scope: ReadScope) -> Planning<Vec<FieldChange>> {
        let model = builder.model;
        let is_own = |name: &String| model.field_stored_as(name).is_some();
        let entity = builder.required_entity(scope)?;
        let mut stored = entity.values()?;
        // A chunk that was not read is not changed either. Its old state stands in for it, so that the entity decodes.
        let unread = model
            .design
            .fields
            .iter()
            .filter(|field| matches!(field.role, FieldRole::Chunk(_)) && scope == ReadScope::Head);
        stored.extend(
            unread
                .filter_map(|field| self.old.get_key_value(field.attribute))
                .map(|(name, value)| (name.clone(), value.clone())),
        );

        let mut merged = Value::Map(stored.clone());
        self.codec.remove_shadowed_aliases(&mut merged);
        let unreadable =
            || entity.undecodable(&CodecError::new("`save_changes` has to merge into it; read it to see why"));
        let as_read = self.codec.reread(&merged).ok_or_else(unreadable)?.into_map();
        if differing(&self.old, &self.new).any(|name| !is_own(name)) && self.is_other_variant(&self.old, &as_read) {
            return Err(builder.refused(GuardReason::OtherVariant).into());
        }
        let mut merged = self.under_current_names(merged.into_map(), &as_read);
        self.apply(&mut merged, &as_read, &self.old, &self.new).map_err(|error| model.unstorable(&error))?;

        // If the merged value would not read as the new one where that has changed, the new one is written whole.
        let result = self.codec.reread(&Value::Map(merged.clone())).map(Value::into_map);
        for name in differing(&self.old, &self.new) {
            if !result
                .as_ref()
                .is_some_and(|result| shows_change(result.get(name), self.old.get(name), self.new.get(name)))
            {
                assign(&mut merged, name, self.new.get(name).cloned());
            }
        }
        let mut changes = changed_attributes(builder, &stored, &merged);
        let tags =
            self.tags_of(&stored).map(|(name, _)| assignment(model, &[PathSegment::Name(name.clone().into())], None));
        let touched = tags
            .chain(changes.iter().cloned())
            .map(|change| change.action.path)
            .filter(|path| !path.segments.is_empty());
        builder.require_unchanged_within_limits(touched.collect())?;
        // A write to one of the head's fields removes the field's aliases by itself.
        let fields = changes.iter().filter(|change| change.action.path.item == ItemKind::Head);
        let aliases: Vec<_> =
            fields.filter_map(|change| change.root_field).flat_map(|field| model.field(field).aliases).collect();
        changes.retain(|change| {
            change.root_field.is_some()
                || change.action.path.attribute_name().is_none_or(|name| !aliases.contains(&&name))
        });
        Ok(changes)
    }

    fn is_other_variant(&self, old: &Attributes, as_read: &Attributes) -> bool {
        self.tags_of(old).any(|(name, tag)| as_read.get(name) != Some(tag))
    }

    /// Makes in `stored` the changes from `old` to `new`. `as_read` is what `stored` reads as.
    fn apply(&self, stored: &mut Attributes, as_read: &Attributes, old: &Attributes, new: &Attributes) -> Merged<()> {
        for name in differing(old, new) {
            let merged = match (stored.remove(name), as_read.get(name), old.get(name), new.get(name)) {
                (Some(stored), Some(as_read), old, Some(new)) => {
                    // A value that is new to the caller takes the place of all that the design knows of the stored one.
                    let old = old.filter(|old| **old != Value::Null).unwrap_or(as_read);
                    Some(self.merged(stored, as_read, old, new).map_err(|error| error.in_field(name))?)
                }
                (.., new) => new.cloned(),
            };
            assign(stored, name, merged);
        }
        Ok(())
    }

    fn merged(&self, stored: Value, as_read: &Value, old: &Value, new: &Value) -> Merged<Value> {
        match (stored, as_read, old, new) {
            (Value::Map(mut stored), Value::Map(as_read), Value::Map(old), Value::Map(new))
                if !self.is_other_variant(old, as_read) =>
            {
                self.apply(&mut stored, as_read, old, new).map(|()| Value::Map(stored))
            }
            (Value::List(stored), Value::List(as_read), Value::List(old), Value::List(new)) => {
                self.merged_list(stored, as_read, old, new).map(Value::List)
            }
            (Value::Set(mut stored), Value::Set(as_read), _, Value::Set(new)) => {
                stored.retain(|member| new.contains(member) || !as_read.contains(member));
                stored.extend(new.difference(as_read).cloned());
                Ok(Value::Set(stored))
            }
            (Value::List(stored), Value::Set(as_read), _, Value::Set(new)) => {
                let kept = stored.into_iter().filter(|member| new.contains(member) || !as_read.contains(member));
                Ok(Value::List(kept.chain(new.difference(as_read).cloned()).collect()))
            }
            _ => Ok(new.clone()),
        }
    }

    /// The new elements, each as it is stored if it is among the stored ones. An element that has changed is merged with
    /// the one that it was made from.
    fn merged_list(&self, stored: Vec<Value>, as_read: &[Value], old: &[Value], new: &[Value]) -> Merged<Vec<Value>> {
        let mut by_meaning = BTreeMap::<_, VecDeque<_>>::new();
        for (stored, as_read) in stored.into_iter().zip(as_read) {
            by_meaning.entry(unordered(as_read)).or_default().push_back((stored, as_read));
        }
        let mut take = |element: &Value| by_meaning.get_mut(&unordered(element))?.pop_front();
        let mut sources: Vec<_> = new.iter().map(&mut take).collect();
        let mut doubtful = Vec::new();
        for (position, origin) in origins(old, new) {
            match (&mut sources[position], origin) {
                (Some(_), _) => {}
                (source, Origin::Element(at)) => *source = take(&old[at]),
                (_, Origin::Perhaps(candidates)) => doubtful.extend(candidates),
            }
        }
        if doubtful.into_iter().filter_map(|at| take(&old[at])).any(|(stored, read)| has_unknown_entry(&stored, read)) {
            return Err(CodecError::new(
                "a stored element has entries that the design does not know, and it is not clear which of the new \
                 elements they belong to: save edits apart from additions, removals and moves",
            ));
        }
        let merge = |(new, source): (&Value, Option<(Value, &Value)>)| match source {
            Some((stored, as_read)) if as_read == new => Ok(stored),
            Some((stored, as_read)) => self.merged(stored, as_read, as_read, new),
            None => Ok(new.clone()),
        };
        new.iter().zip(sources).map(merge).collect()
    }
}

type Merged<T> = Result<T, CodecError>;

/// Whether a value has everything that changed from `old` to `new`.
fn shows_change(value: Option<&Value>, old: Option<&Value>, new: Option<&Value>) -> bool {
    match (value, old, new) {
        (Some(Value::Map(value)), Some(Value::Map(old)), Some(Value::Map(new))) => {
            differing(old, new).all(|name| shows_change(value.get(name), old.get(name), new.get(name)))
        }
        _ => value.map(unordered) == new.map(unordered),
    }
}

/// The assignments to the top-level attributes of the head and of its chunks in which two states differ.
fn changed_attributes(builder: &PlanBuilder, stored: &Attributes, merged: &Attributes) -> Vec<FieldChange> {
    let model = builder.model;
    let segment = |name: &String| PathSegment::Name(name.clone().into());
    let mut changes = Vec::new();
    for name in differing(stored, merged) {
        let is_document = model.field_stored_as(name).is_some_and(|field| model.form(field).document().is_some());
        if let (true, Some(Value::Map(stored)), Some(Value::Map(merged))) =
            (is_document, stored.get(name), merged.get(name))
        {
            let change = |inner| assignment(model, &[segment(name), segment(inner)], merged.get(inner).cloned());
            changes.extend(differing(stored, merged).map(change));
        } else {
            changes.push(assignment(model, &[segment(name)], merged.get(name).cloned()));
        }
    }
    changes
}

fn assign(map: &mut Attributes, name: &str, value: Option<Value>) {
    map.remove(name);
    map.extend(value.map(|value| (name.to_owned(), value)));
}

/// Whether a stored value has an entry, at any depth, that is not among those that it reads as.
fn has_unknown_entry(stored: &Value, as_read: &Value) -> bool {
    match (stored, as_read) {
        (Value::Map(stored), Value::Map(as_read)) => {
            stored.iter().any(|(name, inner)| as_read.get(name).is_none_or(|read| has_unknown_entry(inner, read)))
        }
        (Value::List(stored), Value::List(as_read)) => stored.iter().zip(as_read).any(|(a, b)| has_unknown_entry(a, b)),
        _ => false,
    }
}
