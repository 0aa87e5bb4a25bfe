//! Plans the caller's own conditions: `if_version` and `when`.
//!
//! A `when` is sent as a condition that is sure to imply it, such as "the attribute has its usual form, and the test
//! holds". If that is refused, the client decides the `when` on the item that came back. If it holds there, the write is
//! sent again on condition that the attributes which it read are unchanged.

use super::builder::{PlanBuilder, Planning};
use super::{GuardReason, PlanStop, PutMode, ReadScope, WriteKind, chunks};
use crate::Result;
use crate::design::ItemKind;
use crate::expressions::{Bounds, Expr};
use crate::paths::{PathReader, Predicate};
use crate::value::Attributes;

pub(super) fn plan(builder: &mut PlanBuilder) -> Planning {
    let write = builder.write;
    if let Some((field, version)) = builder.model.version.zip(write.expected_version.as_deref()) {
        if !matches!(write.kind, WriteKind::Put(PutMode::Create, _)) {
            builder.require_live()?;
        }
        builder.guard(ItemKind::Head, GuardReason::VersionDiffers, has_version(builder, field, version)?)?;
    }
    write.condition.iter().flatten().try_for_each(|conjunct| plan_conjunct(builder, conjunct))
}

/// Holds where the entity reads as this version.
fn has_version(builder: &PlanBuilder, field: usize, version: &str) -> Result<Expr> {
    let model = builder.model;
    let path = builder.field_path(field);
    let is_version =
        |path| Ok::<_, crate::Error>(Expr::is(path, Some(model.form(field).attribute_from_text(version)?)));
    // An item that was written before the field was added has no version, which reads as the default or as zero.
    let default = model.text_of(field, None).ok().flatten();
    let mut under_older_name = if default.as_deref().unwrap_or("0") == version { Expr::TRUE } else { Expr::FALSE };
    for alias in model.field(field).aliases.iter().rev().map(|alias| path.sibling(alias)) {
        under_older_name = is_version(alias.clone())?.or(Expr::missing(alias).and(under_older_name));
    }
    Ok(is_version(path.clone())?.or(Expr::missing(path).and(under_older_name)))
}

/// Guards the one item that a part of the `when` reads.
fn plan_conjunct(builder: &mut PlanBuilder, conjunct: &Predicate) -> Planning {
    let readers = conjunct.readers();
    let item = readers.first().map_or(ItemKind::Head, |reader| reader.last.path.item);
    if readers.iter().any(|reader| reader.last.path.item != item) {
        let why = "compares fields of different items, or joins them with `or` or `not`, which DynamoDB cannot test";
        return Err(error!(InvalidRequest, "a condition on {} {why}", builder.model.design.name).into());
    }
    let bounds = with_missing_entity(builder, item, conjunct.bounds(), conjunct.holds_without_entity()).within_limits();
    // A foreign chunk may not be the entity's, so it must not pass a test that would fail without it.
    if let ItemKind::Chunk(chunk) = item
        && builder.steps.iter().any(|step| step.item == ItemKind::Head)
        && !bounds.sufficient.holds(&Attributes::new())
    {
        chunks::require_own(builder, chunk)?;
    }
    if bounds.is_exact() {
        return Ok(builder.guard(item, GuardReason::CallersCondition, bounds.sufficient)?);
    }
    let scope = ReadScope::showing(item);
    if !builder.has_read(scope) && matches!(bounds.sufficient, Expr::Constant(false)) {
        return Err(PlanStop::NeedsRead(scope));
    } else if !builder.has_read(scope) || bounds.sufficient.holds(builder.known.item(item)) {
        builder.step(item)?.guard_undecided(bounds);
        return Ok(());
    }
    let entity = builder.live_entity(scope)?;
    if !entity.map_or(Ok(conjunct.holds_without_entity()), |entity| conjunct.holds(entity))? {
        return Err(builder.refused(GuardReason::CallersCondition).into());
    } else if entity.is_none() {
        return Ok(builder.assume(builder.is_vacant())?);
    }
    builder.assume(builder.is_live())?;
    Ok(readers.into_iter().try_for_each(|reader| require_unchanged(builder, reader))?)
}

/// Makes the bounds give the answer for no entity where there is none, or where it has expired. DynamoDB evaluates a
/// condition on a missing item as on one with no attributes, which a default would make look like an entity.
fn with_missing_entity(builder: &PlanBuilder, item: ItemKind, bounds: Bounds, answer: bool) -> Bounds {
    let nothing = Attributes::new();
    let is_right = bounds.sufficient.holds(&nothing) == answer && bounds.necessary().holds(&nothing) == answer;
    let is_gone = match item {
        _ if is_right => Bounds::exact(builder.is_expired()),
        ItemKind::Head => Bounds::exact(builder.is_vacant()),
        // A missing chunk does not show whether its entity is missing too.
        _ => Bounds::new(builder.is_expired(), builder.is_vacant()),
    };
    let is_missing_chunk = || Bounds::unknown_where(if is_gone.is_exact() { Expr::FALSE } else { builder.is_vacant() });
    if answer {
        bounds.and(is_missing_chunk().not()).or(is_gone)
    } else {
        bounds.or(is_missing_chunk()).and(is_gone.not())
    }
}

/// Makes the plan depend on everything that a path was read from.
pub(super) fn require_unchanged(builder: &mut PlanBuilder, reader: &PathReader) -> Result<()> {
    let item = reader.last.path.item;
    if reader.entity_conversion.is_some() {
        builder.require_head_unchanged()?;
    }
    if item == ItemKind::Head && !builder.model.form(reader.root_field).is_spread() {
        return builder.require_field_unchanged(reader.root_field);
    } else if item != ItemKind::Head {
        let is_missing = builder.known.item(item).is_empty();
        builder.guard(
            item,
            GuardReason::StalePlan,
            if is_missing { builder.exists().not() } else { builder.exists() },
        )?;
    }
    reader.attributes().try_for_each(|path| builder.require_unchanged(path))
}
