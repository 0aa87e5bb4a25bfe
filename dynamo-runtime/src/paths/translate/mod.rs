//! Makes a [`Test`](super::predicate::Test) of each operator: what it means in Rust, and what DynamoDB can tell of that.

mod contents;
mod equality;
mod order;
mod two_paths;
mod usual;

pub(crate) use contents::every_spelling;
pub(super) use contents::{contains, exists, has_type, size, starts_with};
pub(super) use equality::{is_none, is_one_of};
pub(super) use order::is_in_order;
pub(super) use two_paths::{Side, paths_are_equal, paths_are_in_order};

use super::reader::{Found, PathReader};
use crate::expressions::DocumentPath;
use crate::mapping::FieldCodec;
use crate::value::{CodecError, Value};
use crate::{Error, Result};

impl PathReader {
    /// The document path, unless the value is several attributes and so has none.
    fn single_path(&self) -> Result<DocumentPath> {
        if self.last.path.segments.is_empty() {
            let (field, entity) = (self.last.form.field_name(), self.last.form.model.design.name);
            bail!(InvalidRequest, "`{field}` of {entity} is several attributes: test its fields one by one");
        }
        Ok(self.last.path.clone())
    }

    /// An operand as serde writes it at this path, or `None` where it is left out.
    fn encode<T>(&self, codec: FieldCodec<T>, value: &T) -> Result<Option<Value>> {
        self.last.form.encode(codec, value).map_err(|error| self.unstorable(error))
    }

    /// The value at the end of the path, if the path leads anywhere.
    fn decode<T>(&self, codec: FieldCodec<T>, found: Found<'_>) -> Result<Option<T>, CodecError> {
        let Found::Stored(stored) = found else { return Ok(None) };
        self.last.form.decode(codec, stored).map(Some)
    }

    fn unstorable(&self, error: CodecError) -> Error {
        self.last.form.model.unstorable(&error.in_field(&self.last.path.to_string()))
    }
}
