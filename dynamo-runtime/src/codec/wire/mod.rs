//! DynamoDB JSON: bytes to a borrowed tree to structs, and structs to bytes.

mod de;
mod error;
mod json;
mod scanner;
mod sdk;
mod ser;
mod value;

pub use error::CodecError;
pub(crate) use json::{Json, close, write_keys, write_string};
pub(crate) use scanner::{Malformed, Scanner};
pub(crate) use ser::Members;
pub use ser::Writer;
pub use value::Value;
pub(crate) use value::{Attribute, Attributes, same_name};
