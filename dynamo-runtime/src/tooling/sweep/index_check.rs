//! Compares an item's index keys with those that its fields give it.

use bumpalo::Bump;

use super::summary::{Finding, FindingKind, FindingSubject};
use crate::Result;
use crate::design::{KeyAttribute, Slot};
use crate::expressions::{Action, DocumentPath, Expr};
use crate::keys;
use crate::mapping::{EntityModel, KeyBinding, Location, StoredEntity};
use crate::value::{Attributes, Value, ValueRef, borrow_attributes};

/// An index key attribute that is not as the design would write it.
struct Drift {
    kind: FindingKind,
    attribute: KeyAttribute,
    /// This is `None` where the entity is in no index that has the attribute.
    binding: Option<&'static KeyBinding>,
    stored: Option<Value>,
    expected: Option<Value>,
}

/// How the index keys of one head differ from the design.
pub(crate) struct IndexCheck<'a> {
    entity: StoredEntity<'a>,
    drifts: Vec<Drift>,
}

impl<'a> IndexCheck<'a> {
    pub(crate) fn of(entity: StoredEntity<'a>) -> Result<Self> {
        let table = entity.model.design.table;
        let mut attributes: Vec<_> =
            table.distinct_key_attributes().filter(|key| !table.primary.has(key.name)).collect();
        attributes.sort_by_key(|attribute| attribute.name);
        let drifts = attributes.into_iter().filter_map(|attribute| Drift::of(entity, attribute).transpose());
        Ok(Self { entity, drifts: drifts.collect::<Result<_>>()? })
    }

    pub(crate) fn has_drifted(&self) -> bool {
        !self.drifts.is_empty()
    }

    /// One finding for each kind of drift.
    pub(crate) fn findings(&self, subject: FindingSubject<'_>) -> Vec<Finding> {
        let of_kind = |kind| {
            let descriptions: Vec<_> =
                self.drifts.iter().filter(|drift| drift.kind == kind).map(Drift::describe).collect();
            (!descriptions.is_empty()).then(|| subject.finding(kind, descriptions.join("; ")))
        };
        let kinds = [FindingKind::MissingIndexKey, FindingKind::StaleIndexKey, FindingKind::UnknownIndexKey];
        kinds.into_iter().filter_map(of_kind).collect()
    }

    /// Removes the drifts that can be repaired. Returns the actions that repair them, and the condition under which
    /// those actions are right.
    pub(crate) fn take_repair(&mut self, discards_unknown: bool) -> Result<Option<(Vec<Action>, Expr)>> {
        // An index with a key that stays unknown is left alone. Half of a new key would put the item in a place that
        // neither design gives it.
        let stays = |drift: &&Drift| !discards_unknown && drift.kind == FindingKind::UnknownIndexKey;
        let mut left_alone: Vec<_> = self.entity.model.design.table.indexes.iter().collect();
        left_alone.retain(|index| self.drifts.iter().filter(stays).any(|drift| index.keys.has(drift.attribute.name)));
        let repairable =
            self.drifts.extract_if(.., |drift| !left_alone.iter().any(|index| index.keys.has(drift.attribute.name)));
        let repair = |drift: Drift| Action::assign(DocumentPath::attribute(drift.attribute.name), drift.expected);
        let mut actions: Vec<_> = repairable.map(repair).collect();
        if actions.is_empty() {
            return Ok(None);
        }
        let head = self.entity.head.copied();
        actions.extend(self.actions_that_keep_fields(&Action::apply(&actions, &head)?)?);
        Ok(Some((actions, self.inputs_are_unchanged(&head))))
    }

    /// Gives an attribute to each field that would read differently from the repaired head. That happens where the
    /// field's only copy is in a key that the repair removes.
    fn actions_that_keep_fields(&self, repaired: &Attributes) -> Result<Vec<Action>> {
        let model = self.entity.model;
        let arena = Bump::new();
        let after = StoredEntity { head: borrow_attributes(repaired, &arena), ..self.entity };
        let mut actions = Vec::new();
        for field in index_key_fields(model) {
            let before = self.entity.text_of(field)?;
            if after.text_of(field).is_ok_and(|text| text == before) {
                continue;
            }
            let (Location::Attribute, Some(text)) = (model.form(field).location(), before) else {
                bail!(InvalidValue, "the repair would change its field `{}`", model.field(field).name);
            };
            let path = DocumentPath::attribute(model.field(field).attribute);
            actions.push(Action::assign(path, Some(model.form(field).value_from_text(&text)?)));
        }
        Ok(actions)
    }

    /// Holds if the item exists, and each index key and each attribute that goes into one is as it was read.
    fn inputs_are_unchanged(&self, head: &Attributes) -> Expr {
        let model = self.entity.model;
        let table = model.design.table;
        let read_by_when = model.design.indexes.iter().filter_map(|index| index.when_fields).flatten().copied();
        let fields = index_key_fields(model).chain(read_by_when).map(|field| model.field(field));
        let mut names: Vec<_> =
            fields.flat_map(|field| field.aliases.iter().copied().chain([field.attribute])).collect();
        names.extend(table.key_attributes().map(|attribute| attribute.name));
        names.retain(|name| !table.primary.has(name));
        names.sort_unstable();
        names.dedup();
        let is_unchanged = |name| Expr::is(DocumentPath::attribute(name), head.get(name).cloned());
        let exists = Expr::Exists(DocumentPath::attribute(table.primary.partition.name));
        names.into_iter().map(is_unchanged).fold(exists, Expr::and)
    }
}

impl Drift {
    fn of(mut entity: StoredEntity<'_>, attribute: KeyAttribute) -> Result<Option<Self>> {
        let model = entity.model;
        let binding = model.bindings.iter().find(|binding| binding.attribute == attribute);
        let expected = binding.map(|binding| model.expected_key(binding, &mut entity)).transpose()?.flatten();
        let expected = expected.map(|text| Value::from_key(attribute.kind, &text));
        let stored = entity.head.get(attribute.name).map(ValueRef::copied);
        let own_field = binding.and_then(|binding| binding.own_field).map(|field| model.field(field));
        let kind = match &stored {
            _ if stored == expected => return Ok(None),
            None => FindingKind::MissingIndexKey,
            // Without its attribute, such a field would read as its default and no longer as `None`.
            Some(_) if expected.is_none() && own_field.is_some_and(|field| !field.omits_empty()) => return Ok(None),
            Some(Value::Null) => FindingKind::StaleIndexKey,
            Some(_) if binding.is_some_and(|binding| holds_nothing_unknown(entity, binding)) => {
                FindingKind::StaleIndexKey
            }
            Some(_) => FindingKind::UnknownIndexKey,
        };
        Ok(Some(Self { kind, attribute, binding, stored, expected }))
    }

    fn describe(&self) -> String {
        let stored = self.stored.as_ref().map_or_else(|| "missing".to_owned(), |value| format!("{value:?}"));
        let should = match (self.binding, &self.expected) {
            (None, _) => "though the entity is not in that index".to_owned(),
            (Some(binding), _) if self.kind == FindingKind::UnknownIndexKey => {
                format!(
                    "which the fields do not give for \"{}\", and may be a field's only copy, so a backfill \
                     leaves this index's keys alone unless it has `discard_unknown_keys`",
                    binding.template.source
                )
            }
            (_, Some(expected)) => format!("and should be {expected:?}"),
            (_, None) => "and should be removed".to_owned(),
        };
        format!("`{}` is {stored}, {should}", self.attribute.name)
    }
}

/// Whether a stored key can be overwritten without loss: the design can read it, or has all its parts from elsewhere.
fn holds_nothing_unknown(entity: StoredEntity<'_>, binding: &KeyBinding) -> bool {
    let StoredEntity { model, head, .. } = entity;
    let is_kept_elsewhere = |slot: &Slot| {
        let field = model.field(slot.field);
        let is_lossless =
            |(holder, _): (&KeyBinding, _)| holder.template.slot(slot.field).is_some_and(Slot::is_lossless);
        field.aliases.iter().chain([&field.attribute]).any(|name| head.get(name).is_some())
            || entity.recover_from_keys(slot.field).is_some_and(is_lossless)
    };
    let is_ignored =
        |slot: &Slot| !model.is_recovered_from_keys(slot.field) && entity.may_hide_value(binding, slot.field);
    if binding.template.slots.iter().any(is_ignored) {
        return false;
    }
    let key = head.get(binding.attribute.name).and_then(|value| value.key_text(binding.attribute.kind));
    key.is_some_and(|key| keys::split(binding.template, &key, &|field| model.stored_text(head, field)).is_some())
        || binding.template.slots.iter().all(is_kept_elsewhere)
}

/// The fields that are parts of index keys.
fn index_key_fields(model: &EntityModel) -> impl Iterator<Item = usize> {
    let is_part =
        |field: &usize| model.bindings.iter().any(|binding| !binding.indexes.is_empty() && binding.has_part(*field));
    (0..model.design.fields.len()).filter(is_part)
}
