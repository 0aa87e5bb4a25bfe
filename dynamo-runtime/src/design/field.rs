//! A struct's fields, as serde and the `dynamo` attributes describe them.

use super::{KeyPartType, TimeKind};

/// A field that serde both writes and reads.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name in Rust, without `r#`.
    pub name: &'static str,
    /// Its name in the item.
    pub attribute: &'static str,
    /// Other names that serde reads it by.
    pub aliases: &'static [&'static str],
    /// Its type, as written.
    pub type_name: &'static str,
    /// Whether its type is an `Option`.
    pub optional: bool,
    /// How it is written at the top level of an item.
    pub encoding: AttributeEncoding,
    /// The kind of key part that its type makes. This is known only for the fields that a template names
    /// and those that the crate manages; for the others it is `Unsupported`.
    pub part_type: KeyPartType,
    /// What the crate does with it.
    pub role: FieldRole,
    /// What serde does when its attribute is missing.
    pub default: SerdeDefault,
}

impl Field {
    /// Whether `None` or an empty set is left out of the item. A field with a default function is always
    /// written, because a missing attribute would be read as that function's value.
    pub const fn omits_empty(&self) -> bool {
        !matches!(self.default, SerdeDefault::Function)
            && (self.optional || matches!(self.encoding, AttributeEncoding::Set | AttributeEncoding::CustomSet))
    }

    /// Whether the field has a value where an item lacks its attribute.
    pub(crate) const fn reads_when_missing(&self) -> bool {
        !matches!(self.default, SerdeDefault::None) || self.optional || self.omits_empty()
    }

    /// Whether the field is an attribute, under its own name, of the item that its struct is stored as.
    pub(super) const fn is_attribute(&self) -> bool {
        !matches!(self.role, FieldRole::KeyOnly | FieldRole::Flattened | FieldRole::Chunk(_))
    }

    /// Whether the crate sets the field's value, in place of the caller.
    pub const fn is_managed(&self) -> bool {
        matches!(self.role, FieldRole::Version | FieldRole::CreatedAt | FieldRole::UpdatedAt)
    }
}

/// How a top-level field is written, where that differs from what serde_dynamo would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeEncoding {
    /// The field is written as serde_dynamo would write it.
    Plain,
    /// The field is written as serde_dynamo would write it, and is a key part of this type with no conversion of its own.
    Part(KeyPartType),
    /// The field is such a key part, but is read through `serde(from)` or `serde(try_from)`.
    Converted,
    /// The field is written by its `serde(with)` module.
    Custom,
    /// The field is written by one of serde_dynamo's set helpers.
    CustomSet,
    /// The field is written as a set, if its members are all text, all numbers or all binary.
    Set,
    /// The field is written as binary.
    Bytes,
    /// The field is a date or a time, written as text of a fixed width.
    Time {
        /// The kind of date or time.
        kind: TimeKind,
        /// Whether the type reads only the `time` crate's own format, which has spaces.
        spaced: bool,
    },
}

impl AttributeEncoding {
    /// The encoding of a type that converts this one with `serde(from)` or `serde(try_from)`, and so may read any
    /// attribute as any value.
    pub const fn converted(self) -> Self {
        if let Self::Part(_) = self { Self::Converted } else { self }
    }

    /// Whether the field is written as serde_dynamo would write it.
    pub(crate) const fn is_plain(self) -> bool {
        matches!(self, Self::Plain | Self::Part(_) | Self::Converted)
    }

    /// Whether the design says nothing about which attributes the field's type reads.
    pub(crate) const fn is_opaque(self) -> bool {
        matches!(self, Self::Plain | Self::Converted | Self::Custom)
    }
}

/// What the crate does with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldRole {
    /// Stores it as an attribute.
    Stored,
    /// Stores it in the keys alone.
    KeyOnly,
    /// Stores its own fields as attributes.
    Flattened,
    /// Stores it as the chunk at this position.
    Chunk(usize),
    /// Increments it on every write.
    Version,
    /// Stores it as epoch seconds, and hides the entity after that time.
    Ttl,
    /// Sets it to the current time when the entity is created.
    CreatedAt,
    /// Sets it to the current time on every write.
    UpdatedAt,
}

/// What serde does when a field's attribute is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SerdeDefault {
    /// It fails, unless the field is an `Option`.
    None,
    /// It takes the `Default` of the field or of the struct.
    Default,
    /// It calls the field's own function.
    Function,
}
