//! Plans the writes to markers, which are the items that reserve unique values for their owners.

use std::borrow::Cow;

use super::builder::{PlanBuilder, Planning};
use super::step::{Guard, ItemWrite};
use super::updated_fields::UpdatedFields;
use super::{GuardReason, PutMode, ReadScope, Step, WriteKind};
use crate::design::{ItemKind, OWNER, ScalarType};
use crate::expressions::{DocumentPath, Expr};
use crate::keys::{PartSource, PrimaryKey};
use crate::mapping::FieldValues as _;
use crate::value::{EncodedItem, Value, ValueSink as _};

/// Moves every marker to the values of a whole entity. A delete has no `parts`, and releases them all.
pub(super) fn replace_all(builder: &mut PlanBuilder, parts: Option<PartSource<'_>>, expiry: Option<&str>) -> Planning {
    let design = builder.model.design;
    for unique in 0..design.uniques.len() {
        let new = parts.map(|parts| PrimaryKey::render(design, ItemKind::Marker(unique), parts)).transpose()?.flatten();
        // `create` overwrites only an expired entity, whose markers have expired with it.
        let is_create = matches!(builder.write.kind, WriteKind::Put(PutMode::Create, _));
        let old = if is_create { None } else { stored_marker_key(builder, unique)? };
        let must_rewrite = old.is_some() && changes_expiry(builder, expiry)?;
        move_marker(builder, unique, (old, new), expiry, must_rewrite);
    }
    Ok(())
}

/// Claims each unique value that an update sets, and rewrites every marker where it changes the time to live.
///
/// A value that is set to what it was is claimed too, which gives a marker to an item that had none.
pub(super) fn update(fields: &mut UpdatedFields) -> Planning {
    let model = fields.builder.model;
    let changes_ttl = model.ttl.is_some_and(|ttl| fields.is_changed(ttl));
    for (unique, declared) in model.design.uniques.iter().enumerate() {
        if changes_ttl || declared.key.slots.iter().any(|slot| fields.is_changed(slot.field)) {
            fields.builder.required_entity(ReadScope::Head)?;
            let old = stored_marker_key(fields.builder, unique)?;
            let new = fields
                .with_parts(&declared.key, |parts| PrimaryKey::render(model.design, ItemKind::Marker(unique), parts))?;
            let expiry = fields.expiry()?;
            move_marker(fields.builder, unique, (old, new), expiry.as_deref(), true);
        }
    }
    Ok(())
}

/// The key of the marker that the stored entity should have. The plan comes to depend on the values in it.
fn stored_marker_key(builder: &mut PlanBuilder, unique: usize) -> Planning<Option<PrimaryKey>> {
    let Some(stored) = builder.known_entity(ReadScope::Head)? else {
        builder.assume(builder.exists().not())?;
        return Ok(None);
    };
    for slot in builder.model.design.uniques[unique].key.slots {
        builder.require_field_unchanged(slot.field)?;
    }
    builder.assume(builder.exists())?;
    Ok(stored.marker_key(unique))
}

fn changes_expiry(builder: &mut PlanBuilder, expiry: Option<&str>) -> Planning<bool> {
    let Some((ttl, stored)) = builder.model.ttl.zip(builder.known_entity(ReadScope::Head)?) else { return Ok(false) };
    builder.require_unchanged(builder.field_path(ttl))?;
    let stored =
        stored.head.get(builder.model.field(ttl).attribute).and_then(|value| value.key_text(ScalarType::Number));
    Ok(stored.as_deref() != expiry)
}

type OldAndNew = (Option<PrimaryKey>, Option<PrimaryKey>);

/// Releases the old marker and claims the new one. A marker that stays is written again only if `must_rewrite`.
fn move_marker(builder: &mut PlanBuilder, unique: usize, keys: OldAndNew, expiry: Option<&str>, must_rewrite: bool) {
    let (old, new) = keys;
    let schema = builder.model.design.table.primary;
    let owner = Value::Map(builder.write.key.to_item(schema));
    let is_ours = Expr::is(DocumentPath::attribute(OWNER), Some(owner.clone()));
    let is_free_or_ours = builder.exists().not().or(is_ours.clone());
    let step = |key, write, reason, condition| Step {
        item: ItemKind::Marker(unique),
        key: Cow::Owned(key),
        write,
        guards: vec![Guard::new(reason, condition)],
    };
    let stays = old == new;
    builder.steps.extend(old.filter(|_| !stays).map(|old| {
        if builder.known.foreign_markers.contains(&unique) {
            // The marker may have become ours since it was found to be foreign, and would then never be released.
            step(old, ItemWrite::Check, GuardReason::StalePlan, is_ours.not())
        } else {
            step(old, ItemWrite::Delete, GuardReason::ForeignMarker(unique), is_free_or_ours.clone())
        }
    }));
    if let Some(new) = new.filter(|_| !stays || must_rewrite) {
        let mut item = Vec::new();
        new.write_to(schema, &mut item);
        builder.model.write_expiry(&mut item, expiry);
        item.attribute(OWNER, &owner);
        let put = ItemWrite::Put(Cow::Owned(EncodedItem(item)));
        builder.steps.push(step(new, put, GuardReason::UniqueTaken(unique), is_free_or_ours.or(builder.is_expired())));
    }
}
