//! The snapshot file. Every later release must read it, so any change to its JSON needs a new version. Each version only
//! adds to the one before, and so these records read them all.
//!
//! Everything is kept sorted by name, so reordering fields or entities in the source does not change the file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::name_map::NameMap;
use super::template::{Slot, Template};

pub(super) const VERSION: u64 = 2;

pub(super) type Names = BTreeSet<String>;

/// The part of the file that every version has.
#[derive(Deserialize)]
pub(super) struct Header {
    pub snapshot_version: u64,
}

/// Declares the types of the file, which refuse to read an unknown field.
macro_rules! records {
    ($($record:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $record
    )*};
}

records! {
    pub(super) struct Table {
        pub snapshot_version: u64,
        pub key: Key<KeyAttribute>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub ttl: Option<String>,
        pub indexes: NameMap<Index>,
        pub entities: NameMap<Entity>,
    }

    pub(super) struct Key<T> {
        pub partition: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sort: Option<T>,
    }

    pub(super) enum KeyAttribute {
        Text(String),
        Number(String),
        Binary(String),
    }

    pub(super) struct Index {
        pub global: bool,
        pub key: Key<KeyAttribute>,
        /// The attributes that the index holds besides the keys, or `None` for all.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub projects: Option<Names>,
    }

    pub(super) struct Entity {
        pub key: Key<Template>,
        pub fields: NameMap<Field>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub indexes: NameMap<EntityIndex>,
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        pub unique: BTreeSet<Template>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub constants: NameMap<String>,
        #[serde(default, skip_serializing_if = "Names::is_empty")]
        pub shadows: Names,
    }

    /// An entity's keys in one index.
    pub(super) struct EntityIndex {
        pub key: Key<Template>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub when: Option<When>,
    }

    pub(super) struct When {
        pub fields: Names,
        /// The closure, without the white space between its tokens.
        pub source: String,
    }

    pub(super) struct Field {
        pub attribute: String,
        #[serde(rename = "type")]
        pub type_name: String,
        pub if_missing: IfMissing,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub optional: bool,
        #[serde(default, skip_serializing_if = "Names::is_empty")]
        pub aliases: Names,
        /// How the field is written, or `None` if it is written just as its type serializes.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub form: Option<Encoding>,
        /// The kind of key part that the field makes, if it is in a key.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub part: Option<PartType>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub role: Option<FieldRole>,
        /// What a `ttl` of zero means, if the field says so.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub zero: Option<ZeroTtl>,
    }

    pub(super) enum ZeroTtl {
        Never,
        Expired,
    }

    /// What a field reads as where an item lacks its attribute.
    pub(super) enum IfMissing {
        Error,
        /// `None`, or an empty set.
        Empty,
        Default,
        /// The field's own default function. `None` is then stored, as NULL.
        Function,
    }

    pub(super) enum Encoding {
        Custom,
        Set,
        Bytes,
        Time(PartType),
        /// The field's attribute is a key attribute, and holds the key's text in this format.
        Key(String),
    }

    pub(super) enum PartType {
        Text,
        Signed,
        Unsigned,
        Float,
        Bytes,
        Date,
        Time,
        Civil,
        Instant,
        Uuid,
        Ulid,
        OneOf(Names),
    }

    pub(super) enum FieldRole {
        KeyOnly,
        Flattened,
        Version,
        Ttl,
        CreatedAt,
        UpdatedAt,
        Chunk(Chunk),
    }

    pub(super) struct Chunk {
        pub sort: Template,
        pub versioned: bool,
        /// The entities that could have the same key as this chunk. Its own entity may be among them.
        #[serde(default, skip_serializing_if = "Names::is_empty")]
        pub shadows: Names,
        /// The fields of the chunk's document. A `value` chunk has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub fields: Option<NameMap<Field>>,
    }
}

impl<T> Key<T> {
    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.partition).chain(&self.sort)
    }
}

impl Key<Template> {
    pub(super) fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.iter().flat_map(|template| &template.slots)
    }

    pub(super) fn has_same_literals(&self, other: &Self) -> bool {
        self.sort.is_some() == other.sort.is_some()
            && self.iter().zip(other.iter()).all(|(a, b)| a.has_same_literals(b))
    }

    pub(super) fn has(&self, field: &str) -> bool {
        self.slots().any(|slot| slot.field == field)
    }

    /// Whether every value of a field can be recovered exactly from the key. Any format but a width loses some.
    pub(super) fn is_lossless(&self, field: &str) -> bool {
        self.slots().any(|slot| slot.field == field && !slot.format.ends_with(char::is_alphabetic))
    }
}

impl KeyAttribute {
    pub(super) fn name(&self) -> &str {
        let (Self::Text(name) | Self::Number(name) | Self::Binary(name)) = self;
        name
    }
}

impl Field {
    pub(super) fn chunk(&self) -> Option<&Chunk> {
        if let Some(FieldRole::Chunk(chunk)) = &self.role { Some(chunk) } else { None }
    }
}

impl Table {
    /// Describes the first name that refers to nothing in the file, such as a bad merge can leave behind.
    pub(super) fn dangling_reference(&self) -> Option<String> {
        self.entities.iter().find_map(|(name, entity)| {
            let keys = entity.indexes.values().map(|index| &index.key).chain([&entity.key]);
            let chunks = entity.fields.values().filter_map(Field::chunk).map(|chunk| &chunk.sort);
            let templates = keys.flat_map(Key::iter).chain(chunks).chain(&entity.unique);
            let mut parts = templates.flat_map(|template| &template.slots).map(|slot| &slot.field);
            let unknown = parts
                .find(|field| !entity.fields.contains_key(*field))
                .or_else(|| entity.indexes.keys().find(|index| !self.indexes.contains_key(*index)))
                .or_else(|| entity.shadows.iter().find(|other| !self.entities.contains_key(*other)))?;
            Some(format!("{name} refers to `{unknown}`, which is not there"))
        })
    }
}

impl fmt::Display for KeyAttribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(name) => write!(f, "{name} (S)"),
            Self::Number(name) => write!(f, "{name} (N)"),
            Self::Binary(name) => write!(f, "{name} (B)"),
        }
    }
}

impl<T: fmt::Display> fmt::Display for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.partition)?;
        self.sort.iter().try_for_each(|sort| write!(f, " / `{sort}`"))
    }
}
