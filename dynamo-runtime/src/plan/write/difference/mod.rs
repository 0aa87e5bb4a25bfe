//! Plans `save_changes`, which writes the difference between two states of an entity and nothing else.
//!
//! The difference goes down into documents, maps and chunks. It is first sent on the assumption that what is stored
//! around each change looks as the old state does. If that is refused, `merge` applies it to what is stored.

mod merge;
mod names;
mod origins;

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::builder::{PlanBuilder, Planning};
use super::{FieldChange, GuardReason, ReadScope};
use crate::Result;
use crate::design::ItemKind;
use crate::expressions::{Action, DocumentPath, Expr};
use crate::mapping::{Entity, EntityCodec, EntityModel, EntityValues, StoredForm, check_reads_back, order_sets_like};
use crate::value::{AttributeType, Attributes, Notes, PathSegment, Value};

/// With more changes or assumptions than this, an expression may not hold them.
const MOST_PARTS: usize = 60;

/// Two states of an entity.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    old: Attributes,
    new: Attributes,
    tags: BTreeSet<String>,
    /// The names of the unit variants in the old state. One of them may stand for a variant that the design does not know.
    unit_variants: BTreeSet<&'static str>,
    codec: EntityCodec,
}

/// The changes that a difference comes to, and what they take for granted.
struct Outcome {
    model: &'static EntityModel,
    changes: Vec<FieldChange>,
    assumptions: Vec<(ItemKind, Expr)>,
}

impl Difference {
    pub(crate) fn between<E: Entity>(old: &E, new: &E) -> Result<Self> {
        let model = E::model();
        let codec = EntityCodec::of::<E>();
        check_reads_back(new)?;
        let [mut old, mut new] = [EntityValues::of(old)?, EntityValues::of(new)?];
        // The fields that the crate manages are left alone.
        for field in model.design.fields.iter().filter(|field| field.is_managed()) {
            new.fields.remove(field.attribute);
            new.fields
                .extend(old.fields.get_key_value(field.attribute).map(|(name, value)| (name.clone(), value.clone())));
        }
        old.notes.tags.append(&mut new.notes.tags);
        let [before, mut after] = [old.fields, new.fields].map(Value::Map);
        order_sets_like(&mut after, &before, &|values| codec.reread(values));
        let Notes { tags, unit_variants, .. } = old.notes;
        Ok(Self { old: before.into_map(), new: after.into_map(), tags, unit_variants, codec })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.old == self.new
    }

    /// The changes to make. What they take for granted is guarded in the plan.
    pub(super) fn plan(&self, builder: &mut PlanBuilder) -> Planning<Vec<FieldChange>> {
        let mut found = Outcome { model: builder.model, changes: Vec::new(), assumptions: Vec::new() };
        self.compare(&self.old, &self.new, &mut Vec::new(), &mut found);
        let Outcome { changes, assumptions, .. } = found;
        let may_hold = |(item, assumption): &(ItemKind, Expr)| {
            !builder.has_read(ReadScope::showing(*item)) || assumption.holds(builder.known.item(*item))
        };
        let is_small = assumptions.len() <= MOST_PARTS && (changes.len() <= MOST_PARTS || assumptions.is_empty());
        if !is_small || !assumptions.iter().all(may_hold) {
            let items = changes.iter().map(|change| ReadScope::showing(change.action.path.item));
            return self.merge_into_stored(builder, items.max().unwrap_or(ReadScope::Head));
        }
        assumptions
            .into_iter()
            .try_for_each(|(item, assumption)| builder.guard(item, GuardReason::StalePlan, assumption))?;
        Ok(changes)
    }

    /// Finds the changes between two maps at a path, which starts at the entity.
    fn compare(&self, old: &Attributes, new: &Attributes, path: &mut Vec<PathSegment>, found: &mut Outcome) {
        let mut may_depend_on_variant = false;
        for name in differing(old, new) {
            path.push(PathSegment::Name(Cow::Owned(name.clone())));
            let is_own_field = path.len() == 1 && found.model.field_stored_as(name).is_some();
            may_depend_on_variant |= !is_own_field;
            match (old.get(name), new.get(name)) {
                (Some(Value::Map(old)), Some(Value::Map(new))) => self.compare(old, new, path, found),
                (old, new) => {
                    let may_lose = old.zip(new).is_some_and(|(old, new)| self.may_hold_unknown(old, new));
                    found.add(path, (old, new), is_own_field, may_lose);
                }
            }
            path.pop();
        }
        for (name, tag) in self.tags_of(old).filter(|_| may_depend_on_variant) {
            let place = found.place(&[path.as_slice(), &[PathSegment::Name(name.clone().into())]].concat());
            found.assumptions.push((place.item, Expr::is(place, Some(tag.clone()))));
        }
    }

    /// Whether a stored list or set may have entries or variants that this design does not know, and that the new value
    /// has to carry over.
    fn may_hold_unknown(&self, old: &Value, new: &Value) -> bool {
        matches!(old, Value::List(_) | Value::Set(_)) && (has_map(old) && has_map(new) || self.has_unit_variant(old))
    }

    fn has_unit_variant(&self, value: &Value) -> bool {
        match value {
            Value::Text(name) => self.unit_variants.contains(name.as_str()),
            Value::List(elements) => elements.iter().any(|element| self.has_unit_variant(element)),
            Value::Set(members) => members.iter().any(|member| self.has_unit_variant(member)),
            _ => false,
        }
    }

    fn tags_of<'m>(&self, map: &'m Attributes) -> impl Iterator<Item = (&'m String, &'m Value)> {
        self.tags.iter().filter_map(|name| map.get_key_value(name))
    }
}

impl Outcome {
    fn add(
        &mut self,
        path: &[PathSegment],
        (old, new): (Option<&Value>, Option<&Value>),
        is_own_field: bool,
        may_lose: bool,
    ) {
        let place = self.place(path);
        let assumption = match old {
            // Another writer may have stored a map here meanwhile, with entries that this design does not know.
            None | Some(Value::Null) if new.is_some_and(has_map) => self.is_free(&place),
            _ if place.segments.is_empty() => Expr::TRUE,
            Some(old) if may_lose => Expr::is(place.clone(), Some(old.clone())),
            _ if is_own_field => Expr::TRUE,
            // Otherwise the value may be under an alias, or in a map that is stored as something else.
            Some(_) => Expr::Exists(place.clone()),
            None => self.can_hold(&place),
        };
        self.assumptions.extend((!matches!(assumption, Expr::Constant(true))).then_some((place.item, assumption)));
        self.changes.push(assignment(self.model, path, new.cloned()));
    }

    /// Holds where the map or the item that a place is in exists.
    fn can_hold(&self, place: &DocumentPath) -> Expr {
        match place.parent() {
            Some(map) => Expr::has_type(map, AttributeType::Map),
            None if place.item == ItemKind::Head => Expr::TRUE,
            None => self.exists(place.item),
        }
    }

    /// Holds where a value can be stored at a place, and there is none yet.
    fn is_free(&self, place: &DocumentPath) -> Expr {
        if place.segments.is_empty() {
            return self.exists(place.item).not();
        }
        let is_empty = Expr::missing(place.clone()).or(Expr::has_type(place.clone(), AttributeType::Null));
        // A `value` chunk comes with its item.
        let is_whole_chunk =
            matches!(place.item, ItemKind::Chunk(chunk) if self.model.design.chunks[chunk].document.is_none());
        if is_whole_chunk && !place.is_nested() { is_empty } else { self.can_hold(place).and(is_empty) }
    }

    fn exists(&self, item: ItemKind) -> Expr {
        Expr::Exists(DocumentPath::in_item(item, self.model.design.table.primary.partition.name))
    }

    fn place(&self, path: &[PathSegment]) -> DocumentPath {
        place(self.model, path).0
    }
}

/// Where the value at a path from the entity is stored, and the position of the field that it is in.
fn place(model: &'static EntityModel, path: &[PathSegment]) -> (DocumentPath, Option<usize>) {
    let field = if let [PathSegment::Name(name), ..] = path { model.field_stored_as(name) } else { None };
    let form = field.map_or(StoredForm::undeclared(model), |field| model.form(field));
    (DocumentPath { item: form.item(), segments: path[usize::from(form.is_spread())..].to_vec() }, field)
}

/// The change that sets or removes the value at a path from the entity.
fn assignment(model: &'static EntityModel, path: &[PathSegment], value: Option<Value>) -> FieldChange {
    let (place, root_field) = place(model, path);
    let form = root_field.filter(|_| path.len() == 1).map_or(StoredForm::undeclared(model), |field| model.form(field));
    FieldChange::new(Action::assign(place, value), form, root_field)
}

/// The names of the entries that differ between two maps.
fn differing<'m>(old: &'m Attributes, new: &'m Attributes) -> impl Iterator<Item = &'m String> {
    let changed = new.iter().filter(|(name, value)| old.get(*name) != Some(value)).map(|(name, _)| name);
    changed.chain(old.keys().filter(|name| !new.contains_key(*name)))
}

fn has_map(value: &Value) -> bool {
    match value {
        Value::Map(_) => true,
        Value::List(elements) => elements.iter().any(has_map),
        _ => false,
    }
}
