//! A struct's fields, as serde and the `dynamo` attributes describe them.

use super::{Clock, Shape};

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
    pub form: Form,
    /// What its type is in a key. Known only for the fields that a template names and those that
    /// the crate manages.
    pub shape: Shape,
    /// What the crate does with it.
    pub role: Role,
    /// What serde does when its attribute is missing.
    pub fallback: Fallback,
}

impl Field {
    /// Whether `None` or an empty set is left out. It is not where a missing attribute would be
    /// read as some other value.
    pub const fn leaves_out(&self) -> bool {
        !matches!(self.fallback, Fallback::Function)
            && (self.optional || matches!(self.form, Form::Set | Form::CustomSet))
    }

    /// Whether the crate, and not the caller, gives it its value.
    pub const fn is_managed(&self) -> bool {
        matches!(self.role, Role::Version | Role::CreatedAt | Role::UpdatedAt)
    }
}

/// How a top-level field is written, where that differs from what serde_dynamo would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It does not differ.
    Plain,
    /// As its `serde(with)` says.
    Custom,
    /// As one of serde_dynamo's set helpers says.
    CustomSet,
    /// As a set, if its members are all text, all numbers or all binary.
    Set,
    /// As binary.
    Bytes,
    /// At fixed width.
    Time {
        /// What the value tells.
        clock: Clock,
        /// Whether the type reads only the `time` crate's own spelling of it.
        spaced: bool,
    },
}

/// What the crate does with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Stores it as an attribute.
    Stored,
    /// Stores it in the keys alone.
    KeyOnly,
    /// Stores its own fields as attributes.
    Flattened,
    /// Stores it as the chunk at this position.
    Chunk(usize),
    /// Moves it on every write.
    Version,
    /// Stores it as epoch seconds, and hides the entity after that time.
    Ttl,
    /// Sets it once.
    CreatedAt,
    /// Sets it on every write.
    UpdatedAt,
}

/// What serde does when a field's attribute is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// It fails, unless the field is an `Option`.
    None,
    /// It takes the `Default` of the field or of the struct.
    Default,
    /// It calls the field's own function.
    Function,
}
