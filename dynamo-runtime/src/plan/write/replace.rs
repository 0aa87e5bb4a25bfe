//! Turns the puts of a `replace` into updates, so that the attributes which the design does not know stay as stored.

use std::borrow::Cow;
use std::collections::BTreeSet;

use bumpalo::Bump;

use super::builder::{PlanBuilder, Planning};
use super::step::ItemWrite;
use super::{GuardReason, ReadScope, chunks, only_copies};
use crate::design::{Field, FieldRole, ItemKind};
use crate::expressions::{Action, DocumentPath};
use crate::mapping::EntityCodec;
use crate::value::{Attributes, EncodedItem, Value};

/// An update expression has 4 KB, and an assignment takes up to 15 bytes of them.
const MOST_ACTIONS: usize = 256;

pub(super) fn keep_unknown_attributes(builder: &mut PlanBuilder, codec: EntityCodec) -> Planning {
    for position in 0..builder.steps.len() {
        let step = &builder.steps[position];
        if let (item @ (ItemKind::Head | ItemKind::Chunk(_)), ItemWrite::Put(encoded)) = (step.item, &step.write) {
            let new = encoded.parse(&Bump::new()).copied();
            // What a foreign chunk kept would become this entity's, along with the new stamp.
            if let ItemKind::Chunk(chunk) = item {
                chunks::require_own(builder, chunk)?;
            }
            builder.steps[position].write = overwrite(builder, item, new, codec)?;
        }
    }
    Ok(())
}

/// The write that gives an item these attributes, and removes the others that the design knows.
fn overwrite<'w>(
    builder: &mut PlanBuilder<'w, '_>,
    item: ItemKind,
    mut new: Attributes,
    codec: EntityCodec,
) -> Planning<ItemWrite<'w>> {
    let model = builder.model;
    let mut names: BTreeSet<Cow<'static, str>> = model.attributes_of(item).map(Cow::Borrowed).collect();
    let known = names.len();
    names.extend(new.keys().filter(|name| !names.contains(name.as_str())).cloned().map(Cow::Owned).collect::<Vec<_>>());
    let kept = if item == ItemKind::Head { only_copies::kept_by_replace(builder, &new)? } else { Vec::new() };
    names.retain(|name| !model.design.table.primary.has(name) && !kept.contains(&&**name));

    let is_flattened = |field: &Field| field.role == FieldRole::Flattened;
    if known <= MOST_ACTIONS && !model.fields_of(item).iter().any(is_flattened) {
        let assign =
            |name: Cow<'static, str>| Action::assign(DocumentPath::in_item(item, name.clone()), new.remove(&*name));
        return Ok(ItemWrite::Update(names.into_iter().map(assign).collect()));
    }
    // The names of a flattened field's attributes are known only from what is stored.
    let stored = builder.required_item(item)?;
    let (as_read, aliases) = read_back(builder, item, codec)?;
    let is_declared = |name: &str| model.attributes_of(item).any(|declared| declared == name);
    names.extend(
        as_read.keys().filter(|name| stored.contains_key(*name) && !is_declared(name)).cloned().map(Cow::Owned),
    );
    // A value that reads as the new one stays, since a flattened field may not hold every type that it was read from.
    let differs = |name: &Cow<'_, str>| {
        let value = new.get(&**name);
        stored.get(&**name) != value && (is_declared(name) || value.is_none() || as_read.get(&**name) != value)
    };
    let (mut changed, same): (Vec<_>, Vec<_>) = names.into_iter().partition(differs);
    // A flattened field that is stored under an alias moves to its current name when any of them changes.
    let moved = || as_read.keys().filter(|name| !stored.contains_key(*name) && !is_declared(name));
    if !aliases.is_empty() && moved().any(|name| as_read.get(name) != new.get(name)) {
        changed.extend(aliases.into_iter().chain(moved().cloned()).map(Cow::Owned));
        changed.sort_unstable();
        changed.dedup();
    }

    let path = |name: &Cow<'static, str>| DocumentPath::in_item(item, name.clone());
    let assign = |name| Action::assign(path(name), new.get(&**name).cloned());
    let actions: Vec<_> = changed.iter().map(assign).collect();
    builder.guard(
        item,
        GuardReason::StalePlan,
        if stored.is_empty() { builder.exists().not() } else { builder.exists() },
    )?;
    if actions.len() <= MOST_ACTIONS {
        builder.require_unchanged_within_limits(same.iter().map(path).collect())?;
        return Ok(ItemWrite::Update(actions));
    }
    // Even the difference is too large for an expression, so the item is put, with its unknown attributes as read.
    let unknown =
        stored.keys().filter(|name| !new.contains_key(*name)).map(|name| DocumentPath::in_item(item, name.clone()));
    builder.require_unchanged_within_limits(unknown.collect())?;
    new.extend(Action::apply(&actions, stored)?);
    Ok(ItemWrite::Put(Cow::Owned(EncodedItem::of(&new))))
}

/// The attributes of a stored item as a read returns them, and the aliases that any flattened ones were read from.
///
/// An entity that does not decode has none. It can still be replaced.
fn read_back(builder: &PlanBuilder, item: ItemKind, codec: EntityCodec) -> Planning<(Attributes, Vec<String>)> {
    let model = builder.model;
    let Ok(values) = builder.required_entity(ReadScope::HeadAndChunks)?.values() else { return Ok(Default::default()) };
    let place = |values: &mut Value| -> Option<Attributes> {
        let ItemKind::Chunk(chunk) = item else { return Some(values.clone().into_map()) };
        Some(values.clone().into_map().remove(model.chunk_field(chunk).attribute)?.into_map())
    };
    let mut stored = Value::Map(values);
    let before = place(&mut stored).unwrap_or_default();
    codec.remove_shadowed_aliases(&mut stored);
    let Some(mut as_read) = codec.reread(&stored) else { return Ok(Default::default()) };
    let attributes = place(&mut as_read).unwrap_or_default();

    // With each current name beside what is stored, the aliases are the names that have to go.
    let mut both = attributes.clone();
    both.extend(before.clone());
    let mut both = match item {
        ItemKind::Chunk(chunk) => {
            let mut all = as_read.into_map();
            all.insert(model.chunk_field(chunk).attribute.to_owned(), Value::Map(both));
            Value::Map(all)
        }
        _ => Value::Map(both),
    };
    codec.remove_shadowed_aliases(&mut both);
    let after = place(&mut both).unwrap_or_default();
    Ok((attributes, before.into_keys().filter(|name| !after.contains_key(name)).collect()))
}
