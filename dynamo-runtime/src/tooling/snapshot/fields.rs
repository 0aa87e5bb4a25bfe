//! Changes to the list of fields of an entity or of a chunk.

use super::change::Impact::StrandsData;
use super::change::{Log, MOVED, SAFE, SWAPPED};
use super::comparison::{Comparison, log_new_shadows, match_fields};
use super::field::{CONVERT, FieldChange, REQUIRED};
use super::format::{Chunk, Field, FieldRole, IfMissing, Names, ZeroTtl};
use super::matching::Matching;

/// Logs the changes to a list of fields. `is_head` is true for an entity's own fields, which alone can be in keys.
pub(super) fn log_field_changes(
    log: &mut Log<'_>,
    entity: &Comparison<'_>,
    fields: &Matching<'_, Field>,
    is_head: bool,
) {
    for (name, _) in &fields.removed {
        let advice = "Its stored values are no longer read, and a write can drop them. If you meant to rename it, \
                      keep the old name with `#[serde(rename)]`.";
        log.field(name).add((StrandsData, advice), "the field is removed");
    }
    for (name, field) in &fields.added {
        let mut log = log.field(name);
        match (&field.if_missing, &field.role) {
            (IfMissing::Error, Some(FieldRole::Flattened)) => {
                log.add(REQUIRED, "a new flattened field, whose own fields may be required");
            }
            (IfMissing::Error, _) => log.add(REQUIRED, "a new required field"),
            _ => log.add(SAFE, "a new field that stored items may lack"),
        }
        if let Some(chunk) = field.chunk() {
            log_new_shadows(&mut log, entity.entities, &Names::new(), &chunk.shadows);
        }
    }
    for &((old_name, old), (name, new)) in &fields.kept {
        let mut log = log.field(name);
        if old_name != name {
            let verdict = if fields.is_swap(old_name, name) { SWAPPED } else { SAFE };
            log.add(verdict, format!("it was called `{old_name}` in Rust"));
        }
        let indexes = || entity.new.indexes.values().filter(|_| is_head);
        let is_read_by_when = indexes().filter_map(|index| index.when.as_ref()).any(|when| when.fields.contains(name));
        let field = FieldChange {
            old,
            new,
            is_in_primary_key: is_head && entity.old.key.is_lossless(old_name) && entity.new.key.is_lossless(name),
            is_indexed: is_read_by_when || indexes().any(|index| index.key.has(name)),
            shadows: is_head && !entity.new.shadows.is_empty() && entity.new.key.has(name),
        };
        field.log(&mut log);
        if let Some((old, new)) = old.chunk().zip(new.chunk()) {
            chunk(&mut log, entity, old, new);
        }
    }
}

/// Logs a change to the meaning of a `ttl` of zero. `earlier` gives the meaning that the old field had.
pub(super) fn log_zero_ttl(log: &mut Log<'_>, entity: &Comparison<'_>, earlier: fn(&Field) -> Option<&ZeroTtl>) {
    let describe = |zero| match zero {
        None => "an error",
        Some(&ZeroTtl::Never) => "\"never\"",
        Some(&ZeroTtl::Expired) => "\"expired\"",
    };
    for &((_, old), (name, new)) in &entity.fields.kept {
        let (was, is) = (earlier(old), new.zero.as_ref());
        if was != is && old.role == Some(FieldRole::Ttl) && new.role == old.role {
            let advice = "An item whose value is zero or less, or more than five years past, reads otherwise. Declare \
                          the old meaning with `ttl(zero = …)`, unless no item has such a value.";
            let verdict = if was.is_none() { SAFE } else { (StrandsData, advice) };
            log.field(name).add(verdict, format!("a value of zero was {}, and is {}", describe(was), describe(is)));
        }
    }
}

fn chunk(log: &mut Log<'_>, entity: &Comparison<'_>, old: &Chunk, new: &Chunk) {
    if !entity.is_same_template(&old.sort, &new.sort) {
        log.add(MOVED, format!("its chunk's sort key changes from `{}` to `{}`", old.sort, new.sort));
    }
    log_new_shadows(log, entity.entities, &old.shadows, &new.shadows);
    if old.versioned != new.versioned {
        log.add(SAFE, if new.versioned { "it is no longer `unversioned`" } else { "it is now `unversioned`" });
    }
    match (&old.fields, &new.fields) {
        (Some(old), Some(new)) => log_field_changes(log, entity, &match_fields(old, new, &[]), false),
        (None, None) => {}
        _ => log.add(CONVERT, "its chunk changes between a document and a `value`"),
    }
}
