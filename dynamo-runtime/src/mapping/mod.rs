//! Maps entities to items and back.
//!
//! serde turns a struct into attributes. An entity adds to that: key attributes, fields that live in keys or in
//! chunks, and values that are left out. An [`EntityModel`] holds what follows from one entity's design, and a
//! [`StoredForm`] describes one of its values. [`EncodedEntity`] is an entity on its way to the table, and
//! [`StoredEntity`] is one that has been read.

mod encoded_entity;
mod entity_values;
mod expiry;
mod field_codec;
mod field_writer;
mod index_entry;
mod index_keys;
mod item_keys;
mod key_binding;
mod model;
mod part_codec;
mod probe;
mod read_back;
mod same_value;
mod sdk_items;
mod shapes;
mod size;
mod spelling;
mod stored_entity;
mod stored_form;
mod stored_keys;
mod top_level;
mod traits;

pub(crate) use encoded_entity::EncodedEntity;
pub(crate) use entity_values::{EntityCodec, EntityValues};
pub(crate) use expiry::{LONGEST_DURATION, earliest_expiry};
pub(crate) use field_codec::AnyCodec;
pub use field_codec::FieldCodec;
pub(crate) use index_keys::{FieldValues, GivenFields};
pub(crate) use item_keys::classify;
pub(crate) use key_binding::KeyBinding;
pub use model::{EntityModel, ModelList};
pub use part_codec::KeyPartCodec;
pub use probe::{Probe, ProbeDefaults};
pub(crate) use read_back::check_reads_back;
pub(crate) use same_value::order_sets_like;
pub(crate) use sdk_items::{from_items, to_items};
pub(crate) use size::{check_item_size, is_surely_small};
pub(crate) use spelling::Spelling;
pub use stored_entity::StoredEntity;
pub(crate) use stored_entity::{DecodeBuffers, Unreadable, foreign_chunk};
pub(crate) use stored_form::{Location, StoredForm};
pub use traits::*;
