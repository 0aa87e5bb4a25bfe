//! A table and its secondary indexes.

use std::collections::BTreeSet;

use super::iter::find;
use super::{Field, KeyAttribute, KeySchema, PrimaryKeySchema, limits, text};

/// The description of a table. It does not list its entities, because they refer to it and constants cannot
/// form a cycle.
#[derive(Debug)]
pub struct TableDesign {
    /// The Rust type's name.
    pub name: &'static str,
    /// The Rust type's doc comment.
    pub doc: &'static str,
    /// The primary key.
    pub primary: PrimaryKeySchema,
    /// The secondary indexes, in the order declared.
    pub indexes: &'static [IndexDesign],
}

impl TableDesign {
    /// The index with this name.
    pub const fn index(&self, name: &str) -> Option<&'static IndexDesign> {
        find!(self.indexes, |index| text::equal(index.name, name))
    }

    /// Numbers the index with this name, so that a type can carry it as a const parameter.
    ///
    /// Local indexes are 1 to 5, and global ones follow. Zero stands for the table itself, and for an unknown name.
    pub const fn index_number(&self, name: &str) -> usize {
        let mut last_numbers = [0, limits::LOCAL_INDEXES];
        let mut indexes = self.indexes;
        while let [index, rest @ ..] = indexes {
            let kind = matches!(index.kind, IndexKind::Global) as usize;
            last_numbers[kind] += 1;
            if text::equal(index.name, name) {
                return last_numbers[kind];
            }
            indexes = rest;
        }
        0
    }

    /// A bit set of the last bytes of the names of all key attributes.
    ///
    /// Few fields' names end in one of these bytes, so the checks can skip comparing the rest with every key attribute.
    pub const fn key_endings(&self) -> u128 {
        let primary = self.primary.as_lists();
        let mut endings = name_endings(primary.partition) | name_endings(primary.sort);
        let mut indexes = self.indexes;
        while let [index, rest @ ..] = indexes {
            endings |= name_endings(index.keys.partition) | name_endings(index.keys.sort);
            indexes = rest;
        }
        endings
    }

    /// The key attributes of the table, then of each index. An attribute that several keys share is repeated.
    pub fn key_attributes(&self) -> impl Iterator<Item = KeyAttribute> + use<> {
        let indexes = self.indexes.iter().map(|index| index.keys);
        self.primary.attributes().chain(indexes.flat_map(KeySchema::attributes))
    }

    /// The key attributes of the table and its indexes, without repeats.
    pub fn distinct_key_attributes(&self) -> impl Iterator<Item = KeyAttribute> + use<> {
        let mut seen = BTreeSet::new();
        self.key_attributes().filter(move |key| seen.insert(key.name))
    }
}

const fn name_endings(mut attributes: &[KeyAttribute]) -> u128 {
    let mut endings = 0;
    while let [attribute, rest @ ..] = attributes {
        endings |= text::ending(attribute.name);
        attributes = rest;
    }
    endings
}

/// A secondary index.
#[derive(Debug)]
pub struct IndexDesign {
    /// Its name in DynamoDB.
    pub name: &'static str,
    /// Whether the index is global or local.
    pub kind: IndexKind,
    /// Its key attributes. A local index repeats the table's partition key.
    pub keys: KeySchema<'static>,
    /// The attributes that it holds beside the keys.
    pub projection: IndexProjection,
}

impl IndexDesign {
    /// Whether the index's copy of an item has this attribute.
    pub const fn projects(&self, table: &TableDesign, attribute: &str) -> bool {
        let listed = match self.projection {
            IndexProjection::All => true,
            IndexProjection::Keys => false,
            IndexProjection::Include(attributes) => text::contains(attributes, attribute),
        };
        listed || self.keys.has(attribute) || table.primary.has(attribute)
    }

    /// A name that the index's copy of an item would need to show a field's value, if it lacks one. Without its aliases,
    /// a field that may be missing would read as `None` or as its default.
    pub(crate) const fn lacking(&self, table: &TableDesign, field: &Field) -> Option<&'static str> {
        if !self.projects(table, field.attribute) {
            return Some(field.attribute);
        }
        match find!(field.aliases, |alias| field.reads_when_missing() && !self.projects(table, alias)) {
            Some(alias) => Some(*alias),
            None => None,
        }
    }
}

/// Whether an index has partitions of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexKind {
    /// It has its own partition key.
    Global,
    /// It orders the table's partitions by another sort key.
    Local,
}

/// The attributes that an index holds beside the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexProjection {
    /// The index holds every attribute.
    All,
    /// The index holds only the keys.
    Keys,
    /// The index holds the keys and these attributes.
    Include(&'static [&'static str]),
}

impl IndexProjection {
    /// DynamoDB's name for the kind of projection.
    pub const fn kind(self) -> &'static str {
        match self {
            Self::All => "ALL",
            Self::Keys => "KEYS_ONLY",
            Self::Include(_) => "INCLUDE",
        }
    }

    /// The attributes that an `INCLUDE` projection lists.
    pub const fn listed(self) -> Option<&'static [&'static str]> {
        if let Self::Include(names) = self { Some(names) } else { None }
    }
}
