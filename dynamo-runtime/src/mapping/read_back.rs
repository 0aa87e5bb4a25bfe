//! Refuses an entity that would not read back, before it is stored.
//!
//! Only decoding shows that for sure, and decoding every entity would double the cost of a write. But whether a value
//! reads back depends on its shape: which structs and variants it has, and which fields were skipped. So an entity is
//! decoded only if it has a shape that this process has not read back yet, or a value whose shape does not tell.

use std::collections::BTreeSet;

use bumpalo::Bump;

use super::entity_values::decode;
use super::shapes::NewShapes;
use super::{Entity, EntityValues};
use crate::Result;
use crate::value::{CodecError, Notes, Value, ValueRef};

impl NewShapes {
    #[inline]
    pub(super) fn check<E: Entity>(self, entity: &E) -> Result<()> {
        self.check_with(|| check_reads_back(entity))
    }
}

/// Refuses an entity that does not read back, whatever its shape.
#[cold]
pub(crate) fn check_reads_back<E: Entity>(entity: &E) -> Result<()> {
    let refusal = |error: CodecError| E::model().unstorable(&error);
    let encode = |entity: &E| EntityValues::of(entity).map(|values| (Value::Map(values.fields), values.notes));
    let written = encode(entity)?;
    let read = read_in_any_order(&written.0, decode).map_err(refusal)?;
    compare(&written, &encode(&read)?).map_err(refusal)
}

/// Decodes a value with the entries of its maps in both orders, since DynamoDB returns them in any.
pub(super) fn read_in_any_order<T>(
    value: &Value,
    decode: impl Fn(ValueRef<'_>) -> Result<T, CodecError>,
) -> Result<T, CodecError> {
    let arena = Bump::new();
    let value = value.borrow(&arena);
    let read = decode(value.reversed(&arena)).and_then(|_| decode(value));
    read.map_err(|error| CodecError::new(format_args!("it would not read back: {}", error.hiding(value))))
}

/// Refuses a value that has another shape when it has been read back. Scalars are not compared, since a helper may
/// rightly cut one, or encrypt it differently each time.
pub(super) fn compare(written: &(Value, Notes), read: &(Value, Notes)) -> Result<(), CodecError> {
    if read.1.loose_entries < written.1.loose_entries {
        return Err(CodecError::new("a flattened map has an entry with the name of another attribute, or of a tag"));
    } else if !read.1.left_out.is_subset(&written.1.left_out) {
        return Err(CodecError::new("serde skips a field whose helper reads a missing attribute as another value"));
    }
    let [written, read] = [written, read].map(|(value, _)| {
        let mut paths = BTreeSet::new();
        add_paths(value, "", &mut paths);
        paths
    });
    let Some(path) = read.difference(&written).next() else { return Ok(()) };
    Err(CodecError::new("serde skips this value, and would read it back as another").in_field(&path[1..]))
}

/// Adds the path of each entry of each map in a value. The elements of a list share their paths.
fn add_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    match value {
        Value::List(elements) => elements.iter().for_each(|element| add_paths(element, path, paths)),
        Value::Map(entries) => {
            for (name, inner) in entries {
                let path = format!("{path}.{name}");
                add_paths(inner, &path, paths);
                paths.insert(path);
            }
        }
        _ => {}
    }
}
