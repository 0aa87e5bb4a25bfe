//! Changes to the table, its indexes and its list of entities.

use super::change::Impact::{NeedsBackfill, Safe, StrandsData};
use super::change::{DesignChange, Log, SAFE, SWAPPED, Verdict};
use super::comparison::{Comparison, log_new_shadows};
use super::fields::log_zero_ttl;
use super::format::{Entity, Index, Names, Table};
use super::matching::{Criterion, Matching};
use super::version_1;

const NEW_TABLE: Verdict =
    (StrandsData, "DynamoDB cannot change this on a table. Undo it, or create a new table and copy the items over.");
const NEW_INDEX: Verdict = (
    NeedsBackfill,
    "DynamoDB cannot change an index. Declare this one under a new name, run `backfill`, then delete the old one.",
);

pub(super) fn changes(old: &Table, new: &Table) -> Vec<DesignChange> {
    let mut changes = Vec::new();
    let mut log = Log { changes: &mut changes, subject: "table".into() };
    if old.key != new.key {
        log.add(NEW_TABLE, format!("its key attributes change from {} to {}", old.key, new.key));
    }
    ttl(&mut log, old.ttl.as_deref(), new.ttl.as_deref());
    indexes(&mut log, &Matching::by_name(&old.indexes, &new.indexes));
    entities(&mut log, old, new);
    changes
}

/// Logs a change of the table's ttl attribute. Its effect on stored items is logged with each entity's field.
fn ttl(log: &mut Log<'_>, old: Option<&str>, new: Option<&str>) {
    if let Some(name) = old.filter(|_| old != new) {
        let advice = "Turn the table's time to live off, or DynamoDB goes on deleting by this attribute.";
        log.add((Safe, advice), format!("items no longer expire by `{name}`"));
    }
    if let Some(name) = new.filter(|_| old != new) {
        let advice = "Turn the table's time to live on, with `create_table` or a new export.";
        log.add((Safe, advice), format!("items now expire by `{name}`"));
    }
}

fn indexes(log: &mut Log<'_>, indexes: &Matching<'_, Index>) {
    let scope = |index: &Index| if index.global { "global" } else { "local" };
    for (name, index) in &indexes.added {
        let create = (NeedsBackfill, "Add it to the table before anything queries it. `backfill` does that.");
        let verdict = if index.global { create } else { NEW_TABLE };
        log.about(format!("index {name}")).add(verdict, format!("a new {} index", scope(index)));
    }
    for (name, index) in &indexes.removed {
        let advice = if index.global {
            "Delete it from the table once nothing queries it."
        } else {
            "DynamoDB cannot delete a local index: removing it from your infrastructure code would replace the table."
        };
        log.about(format!("index {name}")).add((Safe, advice), "it is removed");
    }
    for ((name, old), (_, new)) in &indexes.kept {
        let mut log = log.about(format!("index {name}"));
        let verdict = if old.global && new.global { NEW_INDEX } else { NEW_TABLE };
        if old.global != new.global {
            log.add(verdict, format!("it was {}, and is {}", scope(old), scope(new)));
        } else if old.key != new.key {
            log.add(verdict, format!("its key attributes change from {} to {}", old.key, new.key));
        }
        if old.projects != new.projects {
            let (old, new) = (projection(old.projects.as_ref()), projection(new.projects.as_ref()));
            log.add(verdict, format!("it projected {old}, and projects {new}"));
        }
    }
}

fn projection(names: Option<&Names>) -> String {
    names.map_or("all attributes".into(), |names| {
        names.iter().fold("the keys".into(), |list, name| format!("{list}, `{name}`"))
    })
}

fn entities(log: &mut Log<'_>, old: &Table, new: &Table) {
    let criteria: [Criterion<'_, Entity>; _] = [
        &|(old_name, old), (name, new)| old_name == name && old.key.has_same_literals(&new.key),
        &|(_, old), (_, new)| old.key.has_same_literals(&new.key),
        &|(old_name, _), (name, _)| old_name == name,
    ];
    let entities = Matching::new(&old.entities, &new.entities, &criteria);
    for (name, _) in &entities.removed {
        let advice = "Nothing reads its items any more. Delete or move them first; `audit` lists what is left.";
        log.about(*name).add((StrandsData, advice), "the entity is removed");
    }
    for (name, entity) in &entities.added {
        let mut log = log.about(*name);
        log.add(SAFE, "a new entity");
        log_new_shadows(&mut log, &entities, &Names::new(), &entity.shadows);
    }
    for ((old_name, earlier), (name, later)) in &entities.kept {
        let mut log = log.about(*name);
        if old_name != name {
            let renamed = (Safe, "Cursors that were handed out before are refused.");
            let verdict = if entities.is_swap(old_name, name) { SWAPPED } else { renamed };
            log.add(verdict, format!("it was called {old_name}"));
        }
        let comparison = Comparison::new(earlier, later, &entities);
        comparison.log(&mut log, new);
        match (old.snapshot_version, new.snapshot_version) {
            (1, 1) => {}
            (1, _) => version_1::log_changed_reads(&mut log, old, &comparison),
            _ => log_zero_ttl(&mut log, &comparison, |field| field.zero.as_ref()),
        }
    }
}
