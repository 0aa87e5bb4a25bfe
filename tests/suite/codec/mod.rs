//! Items between structs and the wire.

mod differential;
mod responses;
mod sample;
mod serde_attributes;
mod typed_path;
mod values;
