//! Values to and from keys.
//!
//! Every part and every key is text here. A value's *canonical text* is what its [`KeyPart`]
//! writes, and a slot *encodes* that text by padding, cutting, lowering or escaping it. A number key
//! is its decimal text, and a binary key is hexadecimal, which keeps both order and prefixes.

mod cover;
mod encode;
mod escape;
mod foreign;
mod number;
mod parse;
mod part;
mod parts;
mod primary;
mod selection;
pub(crate) mod time;

pub(crate) use cover::{Cover, Resume};
pub(crate) use encode::{encode_slot, render, render_into};
pub(crate) use number::Decimal;
pub(crate) use parse::{Hints, NO_HINTS, decode_slot, split};
pub use part::{KeyField, KeyPart, kind};
pub(crate) use parts::{Arguments, Parts, append, parts};
pub(crate) use primary::{KeyRef, PrimaryKey};
pub(crate) use selection::{Selection, Test};
