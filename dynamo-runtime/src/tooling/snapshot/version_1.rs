//! What a design reads otherwise than it did in the release that wrote snapshots of version 1.

use super::change::Impact::StrandsData;
use super::change::Log;
use super::comparison::Comparison;
use super::fields::log_zero_ttl;
use super::format::{FieldRole, IfMissing, KeyAttribute, Table, ZeroTtl};

pub(super) fn log_changed_reads(log: &mut Log<'_>, old_table: &Table, entity: &Comparison<'_>) {
    log_zero_ttl(log, entity, |_| Some(&ZeroTtl::Expired));
    for &((old_name, old), (name, new)) in &entity.fields.kept {
        let is_own_key = |key: &KeyAttribute| key.name() == old.attribute;
        let is_in_template = entity.old.indexes.iter().any(|(index, joined)| {
            joined.key.has(old_name)
                && !old_table.indexes.get(index).is_some_and(|index| index.key.iter().any(is_own_key))
        });
        let is_still_recovered =
            new.if_missing == IfMissing::Error || new.role == Some(FieldRole::KeyOnly) || entity.new.key.has(name);
        if is_in_template && !is_still_recovered {
            let advice = "An item that holds it only in that key loses it, and `audit` lists such items. If there are \
                          any, mark the field `key_only` or make it required. If there are none, accept this.";
            log.field(name)
                .add((StrandsData, advice), "where an item lacks it, it is no longer read from an index key");
        }
    }
}
