//! An entity's keys, indexes, chunks and unique values.

use super::{Field, Format, IndexDesign, KeySchema, KeyType, Role, Shape, Side, Slot, TableDesign, Template, text};

/// Everything that `#[derive(DynamoEntity)]` was told.
#[derive(Debug)]
pub struct EntityDesign {
    /// The struct's name.
    pub name: &'static str,
    /// The struct's doc comment.
    pub doc: &'static str,
    /// Its table.
    pub table: &'static TableDesign,
    /// The table's [`key_endings`](TableDesign::key_endings), worked out once for all the fields.
    pub key_endings: u128,
    /// Its position in the table's list of entities.
    pub position: usize,
    /// Its fields, without those that serde skips.
    pub fields: &'static [Field],
    /// The primary key of its head item.
    pub primary: Keys,
    /// The indexes that it is in.
    pub indexes: &'static [IndexKeys],
    /// The fields that are items of their own.
    pub chunks: &'static [Chunk],
    /// The values that no two of it may share.
    pub uniques: &'static [Unique],
    /// Text attributes that every item gets, as name and value.
    pub constants: &'static [(&'static str, &'static str)],
    /// The positions of the entities whose keys it takes over.
    pub shadows: &'static [usize],
}

impl EntityDesign {
    /// The templates of an access path.
    pub const fn keys(&self, access: Access) -> &Keys {
        match access {
            Access::Table => &self.primary,
            Access::Index(index) => &self.indexes[index].keys,
        }
    }

    /// The index of an access path. An unknown one, which the checks report, gives `None` too.
    pub const fn index(&self, access: Access) -> Option<&'static IndexDesign> {
        match access {
            Access::Table => None,
            Access::Index(index) => self.indexes[index].index,
        }
    }

    /// The key attributes of an access path.
    pub const fn schema(&self, access: Access) -> KeySchema {
        match self.index(access) {
            Some(index) => index.keys,
            None => self.table.primary,
        }
    }

    /// The table, then each index.
    pub fn accesses(&self) -> impl Iterator<Item = Access> + use<> {
        std::iter::once(Access::Table).chain((0..self.indexes.len()).map(Access::Index))
    }

    /// The access path that is on the index of this name, or on the table.
    pub const fn access(&self, index: Option<&str>) -> Option<Access> {
        let Some(name) = index else {
            return Some(Access::Table);
        };
        let mut at = 0;
        while at < self.indexes.len() {
            if text::equal(self.indexes[at].on, name) {
                return Some(Access::Index(at));
            }
            at += 1;
        }
        None
    }

    /// Whether a field's attribute is a key attribute of an access path.
    pub const fn is_key_of(&self, access: Access, field: usize) -> bool {
        self.schema(access).has(self.fields[field].attribute)
    }

    /// The position of the field of this Rust name.
    pub const fn field(&self, name: &str) -> Option<usize> {
        let mut at = 0;
        while at < self.fields.len() {
            if text::equal(self.fields[at].name, name) {
                return Some(at);
            }
            at += 1;
        }
        None
    }

    /// Whether an access path's copy of an item is enough to read a field.
    pub const fn provides(&self, access: Access, field: usize) -> bool {
        let Some(index) = self.index(access) else {
            return true;
        };
        let described = &self.fields[field];
        matches!(index.projected, super::Projected::All)
            || self.primary.keeps_whole(field)
            || self.keys(access).keeps_whole(field)
            || !matches!(described.role, Role::KeyOnly | Role::Flattened | Role::Chunk(_))
                && index.projects(self.table, described.attribute)
    }

    /// The primary key of a chunk.
    pub const fn chunk_keys(&self, chunk: usize) -> Keys {
        Keys { partition: self.primary.partition, sort: Some(self.chunks[chunk].sort) }
    }

    /// The primary key of a unique value's marker.
    pub const fn marker_keys(&self, unique: usize) -> Keys {
        let sort = match self.table.primary.sort {
            None => None,
            Some(attribute) => Some(Template::literal(match attribute.kind {
                KeyType::Text => "UNIQUE",
                KeyType::Number => "0",
                KeyType::Binary => "00",
            })),
        };
        Keys { partition: self.uniques[unique].key, sort }
    }
}

/// The table or an index, as a way to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The primary key.
    Table,
    /// The index at this position among the entity's.
    Index(usize),
}

/// The templates of a key.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    /// That of the partition key.
    pub partition: Template,
    /// That of the sort key, unless the key is simple.
    pub sort: Option<Template>,
}

impl Keys {
    /// Stands in for the keys of an entity whose derive has failed. Every check passes over it.
    pub const UNFIT: Self = Self {
        partition: Template { source: "", prefix: "", slots: &[Slot::new(0, Shape::Unfit, Format::Natural, "")] },
        sort: None,
    };

    /// The template on one side.
    pub const fn side(&self, side: Side) -> Option<&Template> {
        match side {
            Side::Partition => Some(&self.partition),
            Side::Sort => self.sort.as_ref(),
        }
    }

    /// Whether either template gives back every value of this field as it was.
    pub const fn keeps_whole(&self, field: usize) -> bool {
        matches!(self.partition.slot(field), Some(slot) if slot.keeps_whole())
            || matches!(&self.sort, Some(sort) if matches!(sort.slot(field), Some(slot) if slot.keeps_whole()))
    }

    /// The parts of both templates, in order.
    pub fn slots(&self) -> impl Iterator<Item = &'static Slot> + use<> {
        self.partition.slots.iter().chain(self.sort.map_or(&[][..], |sort| sort.slots))
    }
}

/// An entity's keys in one index.
#[derive(Debug)]
pub struct IndexKeys {
    /// The name of the function that queries it.
    pub accessor: &'static str,
    /// The index's name.
    pub on: &'static str,
    /// The index, if the table has one of that name.
    pub index: Option<&'static IndexDesign>,
    /// The templates.
    pub keys: Keys,
    /// Whether `pk` was left out, so that the partition template is the entity's own.
    pub inherits_partition: bool,
    /// The fields that its `when` reads, if it has one.
    pub rule: Option<&'static [usize]>,
    /// That closure as text, or nothing. Its spacing is the compiler's, and may differ between versions.
    pub rule_source: &'static str,
}

/// A field that is an item of its own.
#[derive(Debug)]
pub struct Chunk {
    /// The field's position.
    pub field: usize,
    /// The template of its sort key.
    pub sort: Template,
    /// The fields of a document, which are the item's attributes. A `value` chunk has none.
    pub document: Option<&'static [Field]>,
    /// Whether a write to it moves the entity's `version` and `updated_at`.
    pub versioned: bool,
}

/// A value that no two entities may share.
#[derive(Debug)]
pub struct Unique {
    /// The name of the function that looks it up.
    pub accessor: &'static str,
    /// The template of its marker's partition key.
    pub key: Template,
}
