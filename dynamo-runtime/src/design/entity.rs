//! An entity's keys, indexes, chunks and unique values.

use super::iter::{find, find_position};
use super::{
    Field, FieldRole, IndexDesign, IndexProjection, KeySchema, KeyTemplates, PrimaryKeyTemplates, ScalarType,
    TableDesign, Template, text,
};

/// The description of an entity that `#[derive(DynamoEntity)]` emits.
#[derive(Debug)]
pub struct EntityDesign {
    /// The struct's name.
    pub name: &'static str,
    /// The struct's doc comment.
    pub doc: &'static str,
    /// Its table.
    pub table: &'static TableDesign,
    /// The table's [`key_endings`](TableDesign::key_endings), computed once so that each field's check need not.
    pub key_endings: u128,
    /// Its position in the table's list of entities.
    pub position: usize,
    /// Its fields, without those that serde skips.
    pub fields: &'static [Field],
    /// The primary key of its head item.
    pub primary: PrimaryKeyTemplates,
    /// The indexes that it is in.
    pub indexes: &'static [EntityIndex],
    /// The fields that are items of their own.
    pub chunks: &'static [Chunk],
    /// The values that must be unique among the stored entities of this type.
    pub uniques: &'static [Unique],
    /// Text attributes that every item gets, as name and value.
    pub constants: &'static [(&'static str, &'static str)],
    /// The positions of the entities that it shadows: it owns any key that fits both it and one of them.
    pub shadows: &'static [usize],
    /// What its `ttl` field means by a value that DynamoDB ignores.
    pub zero_ttl: ZeroTtl,
}

/// The meaning of a time to live that is zero or less, or more than five years past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZeroTtl {
    /// The field does not say, so reading such an entity is an error.
    Undeclared,
    /// The entity does not expire.
    Never,
    /// The entity has expired.
    Expired,
}

impl EntityDesign {
    /// The templates of an access path.
    pub const fn keys(&self, access: AccessPath) -> KeyTemplates<'_> {
        match access {
            AccessPath::Table => self.primary.as_lists(),
            AccessPath::Index(index) => self.indexes[index].keys,
        }
    }

    /// The index of an access path. This is `None` for the table, and for an index that the table lacks, which
    /// the checks report.
    pub const fn index(&self, access: AccessPath) -> Option<&'static IndexDesign> {
        match access {
            AccessPath::Table => None,
            AccessPath::Index(index) => self.indexes[index].index,
        }
    }

    /// The key attributes of an access path.
    pub const fn schema(&self, access: AccessPath) -> KeySchema<'static> {
        match self.index(access) {
            Some(index) => index.keys,
            None => self.table.primary.as_lists(),
        }
    }

    /// The entity's access paths: the table, then each index.
    pub fn access_paths(&self) -> impl Iterator<Item = AccessPath> + use<> {
        std::iter::once(AccessPath::Table).chain((0..self.indexes.len()).map(AccessPath::Index))
    }

    /// The entity's access path through the index of this name, or through the table for `None`.
    pub const fn access_path(&self, index: Option<&str>) -> Option<AccessPath> {
        let Some(name) = index else { return Some(AccessPath::Table) };
        match find_position!(0..self.indexes.len(), |at| text::equal(self.indexes[at].on, name)) {
            Some(at) => Some(AccessPath::Index(at)),
            None => None,
        }
    }

    /// Whether a field's attribute is a key attribute of an access path.
    pub const fn is_key_of(&self, access: AccessPath, field: usize) -> bool {
        self.schema(access).has(self.fields[field].attribute)
    }

    /// The position of the field with this Rust name.
    pub const fn field(&self, name: &str) -> Option<usize> {
        find_position!(0..self.fields.len(), |at| text::equal(self.fields[at].name, name))
    }

    pub(crate) const fn ttl_field(&self) -> Option<&'static Field> {
        find!(self.fields, |field| matches!(field.role, FieldRole::Ttl))
    }

    /// The fields that are the attributes of a chunk's item.
    pub(crate) const fn chunk_fields(&self, chunk: usize) -> &'static [Field] {
        let chunk = &self.chunks[chunk];
        match chunk.document {
            Some(fields) => fields,
            None => std::slice::from_ref(&self.fields[chunk.field]),
        }
    }

    /// Whether a field can be read from the copy of an item that an access path holds.
    pub const fn provides(&self, access: AccessPath, field: usize) -> bool {
        let Some(index) = self.index(access) else { return true };
        matches!(index.projection, IndexProjection::All)
            || self.primary.is_lossless(field)
            || self.keys(access).is_lossless(field)
            || self.fields[field].is_attribute() && index.lacking(self.table, &self.fields[field]).is_none()
    }

    /// The entity's kinds of item: the head, then each chunk, then the marker of each unique value.
    pub fn item_kinds(&self) -> impl Iterator<Item = ItemKind> + use<> {
        let chunks = (0..self.chunks.len()).map(ItemKind::Chunk);
        let markers = (0..self.uniques.len()).map(ItemKind::Marker);
        std::iter::once(ItemKind::Head).chain(chunks).chain(markers)
    }

    /// The templates of the primary key of one of the entity's items.
    pub const fn item_keys(&self, kind: ItemKind) -> PrimaryKeyTemplates {
        match kind {
            ItemKind::Head => self.primary,
            ItemKind::Chunk(chunk) => self.chunk_keys(chunk),
            ItemKind::Marker(unique) => self.marker_keys(unique),
        }
    }

    /// The primary key of a chunk.
    pub const fn chunk_keys(&self, chunk: usize) -> PrimaryKeyTemplates {
        PrimaryKeyTemplates { partition: self.primary.partition, sort: Some(self.chunks[chunk].sort) }
    }

    /// The primary key of a unique value's marker.
    pub const fn marker_keys(&self, unique: usize) -> PrimaryKeyTemplates {
        let sort = match self.table.primary.sort {
            None => None,
            Some(attribute) => Some(Template::literal(match attribute.kind {
                ScalarType::Text => "UNIQUE",
                ScalarType::Number => "0",
                ScalarType::Binary => "00",
            })),
        };
        PrimaryKeyTemplates { partition: self.uniques[unique].key, sort }
    }
}

/// One of the kinds of item that an entity is stored as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    /// The item under the entity's own primary key, which holds every field that is not a chunk.
    Head,
    /// The item of the chunk at this position.
    Chunk(usize),
    /// The item that reserves the entity's unique value at this position.
    Marker(usize),
}

/// A way to reach an entity: through the table, or through one of its indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessPath {
    /// The primary key.
    Table,
    /// The index at this position among the entity's.
    Index(usize),
}

impl AccessPath {
    /// The access path with this number. The table is 0, and the entity's indexes follow.
    pub(super) const fn nth(number: usize) -> Self {
        if number == 0 { Self::Table } else { Self::Index(number - 1) }
    }
}

/// An entity's keys in one index.
#[derive(Debug)]
pub struct EntityIndex {
    /// The name of the function that queries it.
    pub accessor: &'static str,
    /// The index's name.
    pub on: &'static str,
    /// The index, if the table has one of that name.
    pub index: Option<&'static IndexDesign>,
    /// The entity's templates for the index's key attributes.
    pub keys: KeyTemplates<'static>,
    /// Whether `pk` was left out, so that the partition template is the entity's own.
    pub inherits_partition: bool,
    /// The fields that its `when` reads, if it has one.
    pub when_fields: Option<&'static [usize]>,
    /// The source of the `when` closure, or the empty string. Its spacing may differ between compiler versions.
    pub when_source: &'static str,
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
    /// Whether a write to the chunk also updates the entity's `version` and `updated_at`.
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
