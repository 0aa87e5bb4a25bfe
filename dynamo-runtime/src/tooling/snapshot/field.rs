//! Changes to one field that both designs have.

use super::change::Impact::{NeedsBackfill, Safe, StrandsData};
use super::change::{Log, REINDEX, SAFE, SHADOWED, Verdict};
use super::format::{Encoding, Field, FieldRole, IfMissing, PartType};
use super::types;

pub(super) const REQUIRED: Verdict =
    (StrandsData, "A stored item that lacks it fails to decode. Make it an `Option`, or give it `#[serde(default)]`.");
const REWRITE: Verdict = (
    NeedsBackfill,
    "Stored items still read, but an index or another program that needs the attribute misses it. Rewrite each entity with `replace`.",
);
pub(super) const CONVERT: Verdict = (
    StrandsData,
    "Stored values may not decode. Unless both types are stored alike, add a new field and move the values to it.",
);

/// One field, before and after.
pub(super) struct FieldChange<'a> {
    pub old: &'a Field,
    pub new: &'a Field,
    /// Whether its exact value can be recovered from the primary key of every stored item.
    pub is_in_primary_key: bool,
    /// Whether an index's key or `when` reads it.
    pub is_indexed: bool,
    /// Whether it is in the primary key of an entity that shadows another.
    pub shadows: bool,
}

impl FieldChange<'_> {
    pub(super) fn log(&self, log: &mut Log<'_>) {
        self.attribute(log);
        self.presence(log);
        self.type_name(log);
        self.form(log);
        self.part(log);
        self.role(log);
    }

    fn attribute(&self, log: &mut Log<'_>) {
        let (old, new) = (&self.old.attribute, &self.new.attribute);
        if matches!(self.old.role, Some(FieldRole::KeyOnly | FieldRole::Flattened)) {
            return;
        }
        if old != new {
            let advice = "Stored items have it under the old name. Keep that with `#[serde(rename)]`, or read both \
                          with `#[serde(alias)]` and rewrite each entity.";
            // DynamoDB and the stamps of chunks use the attribute's name, so an alias does not help them.
            let is_read =
                self.new.aliases.contains(old) && !matches!(self.new.role, Some(FieldRole::Ttl | FieldRole::Chunk(_)));
            let verdict = match self.new.role {
                Some(FieldRole::KeyOnly) if self.is_in_primary_key => SAFE,
                _ if is_read || self.is_in_primary_key => REWRITE,
                _ => (StrandsData, advice),
            };
            log.add(verdict, format!("its attribute is renamed from `{old}` to `{new}`"));
        }
        for alias in self.old.aliases.difference(&self.new.aliases).filter(|alias| *alias != new) {
            let advice = "An item that still has this name loses the value. Accept once every entity is rewritten.";
            log.add((StrandsData, advice), format!("it is no longer read from `{alias}`"));
        }
        for alias in self.new.aliases.difference(&self.old.aliases).filter(|alias| *alias != old) {
            log.add(SAFE, format!("it is now read from `{alias}` too"));
        }
    }

    fn presence(&self, log: &mut Log<'_>) {
        let (old, new) = (self.old, self.new);
        if (old.optional, &old.if_missing) == (new.optional, &new.if_missing) {
            return;
        }
        match (&old.if_missing, &new.if_missing) {
            (_, IfMissing::Error) if self.is_in_primary_key => log.add(SAFE, "it is now required, and the key has it"),
            (_, IfMissing::Error) if self.is_indexed => {
                let advice = "A stored item that has it neither as an attribute nor in an index key fails to decode. \
                              Accept this only if `audit` with the new design finds no such item.";
                log.add((StrandsData, advice), "it is now required");
            }
            (_, IfMissing::Error) => log.add(REQUIRED, "it is now required"),
            (IfMissing::Function, _) if old.optional && !new.optional => {
                log.add(CONVERT, "it is no longer an `Option`, and `None` was stored as NULL");
            }
            (IfMissing::Error, _) => log.add(SAFE, "it is no longer required"),
            _ => {
                let verdict = if self.is_indexed { REINDEX } else { SAFE };
                log.add(verdict, "where an item lacks it, it now reads as another value");
            }
        }
    }

    fn type_name(&self, log: &mut Log<'_>) {
        let (old, new) = (self.old, self.new);
        let (from, to) = (types::without_option(old), types::without_option(new));
        if from == to {
            return;
        }
        // The snapshot records how these types are stored, so their names do not matter. Numbers are not among
        // them, because only a number's type name shows its range.
        let is_known = match (&old.form, &new.form) {
            (Some(Encoding::Time(_) | Encoding::Bytes), _) => old.form == new.form,
            _ if old.chunk().zip(new.chunk()).is_some_and(|(a, b)| a.fields.is_some() && b.fields.is_some()) => true,
            _ => match (&old.part, &new.part) {
                (Some(PartType::OneOf(_)), Some(PartType::OneOf(_))) => from != "bool" && to != "bool",
                (Some(PartType::Text | PartType::Uuid | PartType::Ulid), _) => old.part == new.part,
                _ => false,
            },
        };
        let verdict = if is_known || types::can_read(to, from) { SAFE } else { CONVERT };
        log.add(verdict, format!("its type changes from `{from}` to `{to}`"));
    }

    fn form(&self, log: &mut Log<'_>) {
        let describe = |field: &Field| match &field.form {
            None => "as its type serializes".to_owned(),
            Some(Encoding::Custom) => "through `serde(with)`".to_owned(),
            Some(Encoding::Set) => "as a set".to_owned(),
            Some(Encoding::Bytes) => "as binary".to_owned(),
            Some(Encoding::Time(clock)) => format!("as {} of fixed width", describe_part(clock)),
            Some(Encoding::Key(format)) => format!("as the key `<{}{format}>`", field.attribute),
        };
        if self.old.form != self.new.form {
            log.add(CONVERT, format!("it was stored {}, and is stored {}", describe(self.old), describe(self.new)));
        }
    }

    /// A field that enters or leaves a key is not logged here, but as a change to that key.
    fn part(&self, log: &mut Log<'_>) {
        let wider = if self.shadows { SHADOWED } else { SAFE };
        match (&self.old.part, &self.new.part) {
            (Some(PartType::OneOf(old)), Some(PartType::OneOf(new))) => {
                for name in old.difference(new) {
                    let advice = "Stored keys and attributes still have it. Keep the variant, or its name with \
                                  `#[serde(rename)]`, until no item does.";
                    log.add((StrandsData, advice), format!("it can no longer be {name:?}"));
                }
                new.difference(old).for_each(|name| log.add(wider, format!("it can now be {name:?}")));
            }
            (Some(PartType::Unsigned), Some(PartType::Signed)) => log.add(wider, "it can now be negative"),
            (Some(old), Some(new)) if old != new => {
                log.add(CONVERT, format!("in a key it was {}, and is {}", describe_part(old), describe_part(new)));
            }
            _ => {}
        }
    }

    fn role(&self, log: &mut Log<'_>) {
        let verdict = match (&self.old.role, &self.new.role) {
            (old, new) if old == new => return,
            // The changes within a chunk are logged with its fields.
            (Some(FieldRole::Chunk(_)), Some(FieldRole::Chunk(_))) => return,
            (Some(FieldRole::Chunk(_) | FieldRole::Flattened), _)
            | (_, Some(FieldRole::Chunk(_) | FieldRole::Flattened)) => {
                (StrandsData, "The field is now read from another place. Add a new field, and move the values.")
            }
            (_, Some(FieldRole::Ttl)) => (
                StrandsData,
                "A stored item whose value is a past time can vanish, and others never expire. Add a new field for it.",
            ),
            (Some(FieldRole::Ttl), _) => (
                StrandsData,
                "Stored values are epoch seconds, and the table may still delete by them. Remove them first.",
            ),
            (Some(FieldRole::KeyOnly), _) if !self.is_in_primary_key && self.new.if_missing != IfMissing::Error => (
                StrandsData,
                "Stored items hold it only in an index key, and only a required field is read from there. Keep \
                 `key_only`, or make the field required until each entity is rewritten.",
            ),
            (Some(FieldRole::KeyOnly), _) => REWRITE,
            (_, Some(FieldRole::KeyOnly)) if !self.is_in_primary_key => (
                NeedsBackfill,
                "The index key now counts, even where it is stale. Run `backfill` with the old design first, and make \
                 sure that no other program uses the attribute.",
            ),
            (_, Some(FieldRole::KeyOnly)) => (Safe, "Make sure that no other program reads its attribute."),
            _ => SAFE,
        };
        log.add(verdict, format!("it was {}, and is {}", describe_role(self.old), describe_role(self.new)));
    }
}

fn describe_part(part: &PartType) -> &'static str {
    match part {
        PartType::Text => "text",
        PartType::Signed => "a signed integer",
        PartType::Unsigned => "an unsigned integer",
        PartType::Float => "a float",
        PartType::Bytes => "bytes",
        PartType::Date => "a date",
        PartType::Time => "a time of day",
        PartType::Civil => "a date and time",
        PartType::Instant => "an instant",
        PartType::Uuid => "a UUID",
        PartType::Ulid => "a ULID",
        PartType::OneOf(_) => "one of some names",
    }
}

fn describe_role(field: &Field) -> &'static str {
    match field.role {
        None => "a plain attribute",
        Some(FieldRole::KeyOnly) => "`key_only`",
        Some(FieldRole::Flattened) => "flattened",
        Some(FieldRole::Version) => "the `version`",
        Some(FieldRole::Ttl) => "the `ttl`",
        Some(FieldRole::CreatedAt) => "`created_at`",
        Some(FieldRole::UpdatedAt) => "`updated_at`",
        Some(FieldRole::Chunk(_)) => "a chunk",
    }
}
