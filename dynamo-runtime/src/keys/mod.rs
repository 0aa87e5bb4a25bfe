//! Renders keys from the values of fields, parses them back, and finds the key condition for a query.
//!
//! Every part and every key is text here. A value's *canonical text* is what its [`KeyPart`] writes. A template's slot
//! *encodes* that text by padding, cutting, lowering or escaping it. A number key is held as its decimal text, and a
//! binary key as hexadecimal, which keeps both order and prefixes.

mod escape;
mod foreign_parts;
mod key_split;
mod near_miss;
mod parse;
mod part;
mod part_texts;
mod primary;
mod render;
mod selection;
mod sort_condition;
pub(crate) mod time;

pub(crate) use key_split::KeySplit;
pub(crate) use parse::{NO_STORED_TEXT, StoredText, decode_slot, part_of, split, unsettled_field};
pub use part::{KeyField, KeyPart, kind};
pub(crate) use part_texts::{KeyArguments, PartSource, PartTexts, append_part, argument_source};
pub(crate) use primary::{PrimaryKey, PrimaryKeyRef};
pub(crate) use render::{KeyFormat, encode_slot, without_value};
pub(crate) use selection::{PartTest, Selection};
pub(crate) use sort_condition::{Resume, SortKeyCondition};
