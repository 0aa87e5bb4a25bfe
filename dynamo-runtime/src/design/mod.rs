//! The constants that the derives emit, and the checks that the compiler runs on them.

pub mod check;
mod entity;
mod field;
pub mod limits;
mod table;
mod template;
pub(crate) mod text;

pub use entity::{Access, Chunk, EntityDesign, IndexKeys, Keys, Unique};
pub use field::{Fallback, Field, Form, Role};
pub use table::{IndexDesign, KeyAttribute, KeySchema, KeyType, Projected, Scope, Side, TableDesign};
pub use template::{Alphabet, Clock, Encoding, Format, Pattern, Shape, Slot, Template};

/// The attribute that holds a chunk's stamp. The head holds each under `_stamp:<attribute>`.
pub const STAMP: &str = "_stamp";

/// The attribute of a unique marker that holds its owner's primary key.
pub const OWNER: &str = "_owner";
