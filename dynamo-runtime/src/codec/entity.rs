//! What the derives implement for an entity and for a table.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::wire::{CodecError, Value};
use super::{Found, Model};
use crate::design::{EntityDesign, TableDesign};

/// The stored form of the field at a position.
pub type Inputs<'a> = &'a dyn Fn(usize) -> Option<Value<'a>>;

/// The typed edge of an entity.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    note = "add `#[derive(DynamoEntity)]` to a struct that is to be stored",
    note = "a projection cannot be saved, since the fields that it lacks would be lost: `update` its entity instead"
)]
pub trait Entity: Serialize + DeserializeOwned + Send + 'static {
    /// Its table: an enum of entities, or the entity itself.
    type Table: Lists<Self>;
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
///
/// A table reaches its entities through this alone, so that a variant that is no entity fails one bound.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table that lists the entity `{E}`",
    label = "`{E}` would never be checked against the keys of the table's other entities",
    note = "`{Self}` must be an enum with `#[derive(DynamoTable)]` and a variant `{E}({E})`"
)]
pub trait Lists<E>: TableModel {
    /// `E` itself.
    type Entity: Listed<Self>;
    /// The position of that variant among the entities.
    const POSITION: usize;
    /// Its design.
    const DESIGN: &'static EntityDesign = Self::Entity::ITS_DESIGN;
    /// Its model.
    const MODEL: fn() -> &'static Model = Self::Entity::ITS_MODEL;

    /// Decodes it.
    fn entity(found: Found<'_>) -> crate::Result<Self::Entity> {
        Self::Entity::decode_entity(found)
    }
}

/// An entity of the table `T`. Unlike `Entity`, it has no supertraits that would be reported again.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity of the table `{T}`",
    label = "its keys would not be those of `{T}`",
    note = "give `{Self}` both `#[derive(DynamoEntity)]` and `#[dynamo(table = {T})]`; for raw items, mark the variant `#[dynamo(other)]`"
)]
pub trait Listed<T>: Sized {
    const ITS_DESIGN: &'static EntityDesign;
    const ITS_MODEL: fn() -> &'static Model;

    fn decode_entity(found: Found<'_>) -> crate::Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<E: Entity<Table: Member<T>>, T> Listed<T> for E {
    const ITS_DESIGN: &'static EntityDesign = E::DESIGN;
    const ITS_MODEL: fn() -> &'static Model = E::model;

    fn decode_entity(found: Found<'_>) -> crate::Result<Self> {
        found.entity()
    }
}

/// The table that an entity names, where `T` is expected.
#[diagnostic::on_unimplemented(
    message = "this belongs to the table `{Self}`, not to `{T}`",
    label = "its keys were never checked against the entities of `{T}`, so it could overwrite or misread them",
    note = "to move the entity, give it `#[dynamo(table = {T})]` and a variant in `{T}`; otherwise use it with `{Self}` alone"
)]
pub trait Member<T> {}

#[diagnostic::do_not_recommend]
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

    #[diagnostic::do_not_recommend]
    impl Unlocked for Unversioned {}

    /// A write can check its version.
    #[diagnostic::on_unimplemented(
        message = "this entity has no version to check",
        label = "no field of it is marked `version`",
        note = "mark an integer field `#[dynamo(version)]`, or state the condition with `when`"
    )]
    pub trait Locked {}

    #[diagnostic::do_not_recommend]
    impl Locked for Versioned {}
}
