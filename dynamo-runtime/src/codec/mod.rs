//! Values to and from items.
//!
//! `wire` is DynamoDB JSON and knows no entity. The files beside it add what an entity adds to serde:
//! `attributes` on the way out, and `found` on the way in.

mod attributes;
mod entity;
mod field;
mod found;
mod image;
mod item;
mod model;
#[cfg(any(feature = "tooling", feature = "streams", feature = "lambda"))]
mod piece;
mod probe;
mod sketch;
pub(crate) mod wire;

pub use entity::{Entity, Inputs, Lists, Member, TableModel, locking};
pub(crate) use field::Target;
pub use field::{Codec, PartCodec};
pub use found::Found;
pub(crate) use found::Scratch;
pub(crate) use image::{Image, PartTexts, check_size};
pub(crate) use item::{from_items, to_items};
pub use model::Model;
pub(crate) use model::{Binding, Claim, Storage, key_part};
#[cfg(any(feature = "tooling", feature = "streams", feature = "lambda"))]
pub(crate) use piece::Piece;
pub use probe::{Probe, Unknown};
pub(crate) use sketch::name as map_key;
