//! What the derives implement for an entity and for a table.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Model;
use super::wire::{CodecError, Value};
use crate::design::{EntityDesign, TableDesign};

/// The stored form of the field at a position.
pub type Inputs<'a> = &'a dyn Fn(usize) -> Option<Value<'a>>;

/// The typed edge of an entity.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an entity", note = "add `#[derive(DynamoEntity)]` to it")]
pub trait Entity: Serialize + DeserializeOwned + Send + 'static {
    /// Its table: an enum of entities, or the entity itself.
    type Table: TableModel;
    /// Whether it has a `version`: see [`locking`].
    type Locking;
    /// Its design.
    const DESIGN: &'static EntityDesign;

    /// What follows from the design, worked out once.
    fn model() -> &'static Model;

    /// Appends the canonical text of the field at a position, and tells whether it has a value.
    fn write_part(&self, field: usize, out: &mut String) -> bool;

    /// The answer of the `when` of the index at a position.
    fn passes(&self, _index: usize) -> bool {
        true
    }

    /// The same, from stored fields.
    fn would_pass(_index: usize, _inputs: Inputs<'_>) -> Result<bool, CodecError> {
        Ok(true)
    }
}

/// The typed edge of a table.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table",
    note = "a table is an enum with `#[derive(DynamoTable)]`, or an entity that names no `table`"
)]
pub trait TableModel: Send + Sized + 'static {
    /// Its keys and indexes.
    const TABLE: &'static TableDesign;
    /// Its entities, in the order of their variants.
    const ENTITIES: &'static [&'static EntityDesign];
    /// Their models, in that order.
    const MODELS: &'static [fn() -> &'static Model];
}

/// A table whose enum has a variant for `E`.
#[diagnostic::on_unimplemented(
    message = "the table `{Self}` does not list the entity `{E}`",
    label = "not a variant of `{Self}`",
    note = "only the entities in the enum are checked against each other for shared keys: add the variant `{E}({E})` to `{Self}`"
)]
pub trait Lists<E> {
    /// The position of that variant among the entities.
    const POSITION: usize;
}

/// The table that an entity names, where `T` is expected.
#[diagnostic::on_unimplemented(
    message = "this belongs to the table `{Self}`, not to `{T}`",
    label = "its keys were never checked against the entities of `{T}`, so it could overwrite or misread them",
    note = "use a `Table<{Self}>`, or give the entity `#[dynamo(table = {T})]` and a variant in `{T}`"
)]
pub trait Member<T> {}

impl<T> Member<T> for T {}

/// Whether an entity has a `version`, as a type.
pub mod locking {
    /// It has one.
    #[derive(Debug)]
    pub enum Versioned {}

    /// It has none.
    #[derive(Debug)]
    pub enum Unversioned {}

    /// Any write may overwrite it.
    #[diagnostic::on_unimplemented(
        message = "an entity with a `version` cannot be upserted",
        label = "this would overwrite a newer version without a check",
        note = "use `create()` for a new item, `replace()` for a stored one, or `update(..).or_create(..)`"
    )]
    pub trait Unlocked {}

    impl Unlocked for Unversioned {}

    /// A write can check its version.
    #[diagnostic::on_unimplemented(
        message = "this entity has no version to check",
        note = "mark an integer field `#[dynamo(version)]`, or state the condition with `when`"
    )]
    pub trait Locked {}

    impl Locked for Versioned {}
}
