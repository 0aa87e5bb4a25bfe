//! The short forms of what an entity's expansion repeats.
//!
//! A derive's cost to the compiler follows the tokens that it emits, so the usual case of each is one call.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::{Codec, Entity, Found, Lists, Model, PartCodec, TableModel};
use crate::design::{EntityDesign, Fallback, Field, Form, Format, Keys, Role, Shape, Slot, TableDesign};
use crate::expressions::{Place, canonical};
use crate::requests::Readable;
use crate::{Arg, DynamoProjection, Path, Result};

/// A field that no attribute of serde's or the crate's changes.
pub const fn field(name: &'static str, type_name: &'static str, form: Form, optional: bool) -> Field {
    let (shape, role, fallback) = (Shape::Unfit, Role::Stored, Fallback::None);
    Field { name, attribute: name, aliases: &[], type_name, optional, form, shape, role, fallback }
}

/// The same, for one that has a canonical text.
pub const fn part<T>(name: &'static str, type_name: &'static str, part: PartCodec<T>) -> Field {
    Field { shape: part.shape, ..field(name, type_name, part.form, part.optional) }
}

/// The place in a template of the field at a position.
pub const fn slot(fields: &[Field], field: usize, format: Format, suffix: &'static str) -> Slot {
    Slot::new(field, fields[field].shape, format, suffix)
}

/// The table of `E`.
pub const fn table<E: Entity>() -> &'static TableDesign {
    E::Table::TABLE
}

/// An entity before its keys, and whatever else it declares.
pub const fn entity<E: Entity>(name: &'static str, doc: &'static str, fields: &'static [Field]) -> EntityDesign {
    let (table, position, primary) = (E::Table::TABLE, <E::Table as Lists<E>>::POSITION, Keys::UNFIT);
    EntityDesign {
        name,
        doc,
        table,
        key_endings: table.key_endings(),
        position,
        fields,
        primary,
        indexes: &[],
        chunks: &[],
        uniques: &[],
        constants: &[],
        shadows: &[],
    }
}

/// The argument for the key part that is the field at a position.
pub fn argument<T>(field: usize, value: impl Arg<T>, part: PartCodec<T>) -> (usize, Option<String>) {
    (field, canonical(value, part))
}

/// The path of the field at a position, which serde stores as its type says.
#[inline]
pub fn path<'a, T: Serialize + DeserializeOwned, R, C>(
    at: &'a Place<'a>,
    fields: &'static [Field],
    position: usize,
) -> Path<'a, T, R, C> {
    at.field(fields, position, Codec::SERDE)
}

/// Adds the conversion of such a field.
pub fn converting<T: Serialize + DeserializeOwned + 'static>(model: Model, field: usize, part: PartCodec<T>) -> Model {
    model.converting(field, part, Codec::SERDE)
}

#[diagnostic::do_not_recommend]
impl<E: Entity> Readable for E {
    fn decode(found: Found<'_>) -> Result<Self> {
        found.entity()
    }
}

#[diagnostic::do_not_recommend]
impl<E: Entity> DynamoProjection for E {
    type Of = Self;
    const FIELDS: Option<&'static [&'static str]> = None;
}
