//! DynamoDB's attribute values, and their conversions. Nothing here knows about entities.
//!
//! A value has two forms in this crate. [`ValueRef`] borrows from a response, and serde decodes it. [`Value`] owns its
//! data, and is what expressions hold and what the write planner computes with. Both convert to the SDK's
//! `AttributeValue`. A whole item that is only going to be sent is kept as JSON, in an [`EncodedItem`].

pub(crate) mod aliases;
mod attribute_type;
mod borrowed;
mod de;
mod error;
pub(crate) mod inspect;
pub(crate) mod json;
mod navigate;
pub(crate) mod number;
mod owned;
mod scanner;
mod sdk;
mod ser;
mod sink;

pub use attribute_type::AttributeType;
pub use borrowed::ValueRef;
pub(crate) use borrowed::{AttributeRef, AttributesRef, same_name};
pub(crate) use de::read_map_key;
pub use error::CodecError;
pub(crate) use error::Detail;
pub(crate) use json::EncodedItem;
pub(crate) use navigate::PathSegment;
pub use owned::Value;
pub(crate) use owned::{Attributes, borrow_attributes};
pub(crate) use scanner::{ScanError, Scanner};
pub(crate) use sdk::attributes_from_sdk;
pub use ser::ValueSerializer;
pub(crate) use ser::{ContainerSerializer, too_deep};
pub use sink::TreeBuilder;
pub(crate) use sink::{Note, Notes, Tree, ValueSink};
