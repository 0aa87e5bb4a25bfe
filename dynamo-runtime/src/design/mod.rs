//! The constants that the derives emit, and the checks that the compiler runs on them.

pub mod check;
mod entity;
mod field;
mod iter;
mod key_schema;
pub mod limits;
mod slot;
mod table;
mod template;
pub(crate) mod text;

pub use entity::{AccessPath, Chunk, EntityDesign, EntityIndex, ItemKind, Unique, ZeroTtl};
pub use field::{AttributeEncoding, Field, FieldRole, SerdeDefault};
pub use key_schema::{KeyAttribute, KeyRole, KeySchema, PrimaryKeySchema, ScalarType};
pub use slot::{Alphabet, KeyPartType, Pattern, Slot, SlotEncoding, SlotFormat, TimeKind};
pub use table::{IndexDesign, IndexKind, IndexProjection, TableDesign};
pub use template::{KeyTemplates, PrimaryKeyTemplates, Template};

/// The attribute that holds a chunk's stamp. The head item holds a copy of each stamp under `_stamp:<attribute>`.
pub const STAMP: &str = "_stamp";
/// The attribute of a chunk that holds its head's sort key, where the chunk's own key does not tell it. Like every name
/// that starts with [`STAMP`], it is hidden from serde.
pub(crate) const HEAD_SORT_KEY: &str = "_stamp_head";

/// The attribute of a unique marker that holds its owner's primary key.
pub const OWNER: &str = "_owner";
