//! Writes the fields of an entity as the attributes of its items.
//!
//! serde hands over each field with its name. The writers here pick the fields that belong in one item, and encode
//! each as its design says.

use serde::ser::{self, Impossible, Serialize, Serializer};
use serde_dynamo::{binary_set, number_set, string_set};

use super::{Entity, EntityModel};
use crate::design::{AttributeEncoding, Field, FieldRole, ScalarType};
use crate::keys::time;
use crate::value::inspect::{self, Inspector, SerializedKind, constant_methods};
use crate::value::{CodecError, ContainerSerializer, Note, ValueSink, same_name};

type Result<T = (), E = CodecError> = std::result::Result<T, E>;

/// Writes the entity's own fields that `includes` accepts by their position, and the attributes of flattened fields.
pub(super) fn write_head<E: Entity>(
    entity: &E,
    sink: &mut impl ValueSink,
    includes: &dyn Fn(usize) -> bool,
) -> crate::Result<()> {
    let model = E::model();
    // Two entities may have the same name, which the linker then gives one address.
    sink.note(Note::Shape(std::ptr::from_ref(model).addr()));
    let item = ContainerSerializer::item(sink);
    let reserves = &|name: &str| model.reserves(name) || model.table_ttl == Some(name);
    let mut writer = ItemWriter { item, fields: E::DESIGN.fields, includes, reserves, next: 0 };
    visit_fields(entity, &mut writer).map(drop).map_err(|error| model.unstorable(&error))
}

/// Writes the attributes of one chunk, and tells whether the chunk has an item.
pub(super) fn write_chunk<E: Entity>(entity: &E, chunk: usize, sink: &mut impl ValueSink) -> crate::Result<bool> {
    let mut writer = ChunkWriter { sink, model: E::model(), chunk, has_item: false };
    visit_fields(entity, &mut writer).map_err(|error| E::model().unstorable(&error))?;
    Ok(writer.has_item)
}

/// Writes a document as the attributes of a chunk, and tells whether there was a document and not `None`.
pub(super) fn write_document<T: Serialize + ?Sized>(
    document: &T,
    model: &EntityModel,
    fields: &'static [Field],
    sink: &mut impl ValueSink,
) -> Result<bool> {
    let reserves = &|name: &str| model.reserves_in_chunk(name) || model.table_ttl == Some(name);
    let mut writer =
        ItemWriter { item: ContainerSerializer::item(sink), fields, includes: &|_| true, reserves, next: 0 };
    visit_fields(document, &mut writer)
}

/// Writes a top-level field in its encoding, or leaves it out.
#[inline]
pub(super) fn write_field<T: Serialize + ?Sized>(
    item: &mut ContainerSerializer<'_, impl ValueSink>,
    field: &Field,
    value: &T,
) -> Result {
    let name = field.attribute;
    let inspector = match field.encoding {
        AttributeEncoding::Converted => {
            item.note(Note::Unusual);
            Inspector::IsNone
        }
        AttributeEncoding::Plain | AttributeEncoding::Part(_) | AttributeEncoding::Custom if !field.optional => {
            return item.entry(name, value);
        }
        AttributeEncoding::Plain | AttributeEncoding::Part(_) | AttributeEncoding::Custom => Inspector::IsNone,
        AttributeEncoding::Set | AttributeEncoding::CustomSet => Inspector::Members,
        AttributeEncoding::Bytes => Inspector::Bytes,
        AttributeEncoding::Time { .. } => Inspector::Text,
    };
    match (inspect::kind_of(value, inspector), field.encoding) {
        (SerializedKind::None, encoding) if field.omits_empty() => {
            if encoding == AttributeEncoding::Custom {
                item.note(Note::LeftOut(name.as_ptr().addr()));
            }
            Ok(())
        }
        // `Some` of an empty set is an empty list, since a missing attribute would be read as `None`.
        (SerializedKind::Empty, _) if field.omits_empty() && !field.optional => Ok(()),
        (SerializedKind::Empty, _) => item.entry(name, &[(); 0]),
        (SerializedKind::Members(kind), AttributeEncoding::Set) => match kind {
            ScalarType::Text => item.entry(name, &string_set::StringSet(value)),
            ScalarType::Number => item.entry(name, &number_set::NumberSet(value)),
            ScalarType::Binary => item.entry(name, &binary_set::BinarySet(value)),
        },
        (SerializedKind::Bytes(bytes), _) => item.entry(name, &Binary(&bytes)),
        (SerializedKind::Text(text), _) if time::is_out_of_range(&text) => {
            Err(CodecError::new(format!("{text} is outside the years 0000 to 9999, which sort as text")).in_field(name))
        }
        (SerializedKind::Text(text), AttributeEncoding::Time { kind, .. }) => {
            item.entry(name, &time::stored(&text, kind).unwrap_or(text))
        }
        _ => item.entry(name, value),
    }
}

struct Binary<'a>(&'a [u8]);

impl Serialize for Binary<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Is given each field of a struct, with its stored name.
trait FieldVisitor {
    fn visit<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result;

    fn note(&mut self, _note: Note) {}
}

/// Gives each field of a struct to a visitor, and tells whether there was a struct and not `None`.
fn visit_fields<T: Serialize + ?Sized>(value: &T, visitor: &mut impl FieldVisitor) -> Result<bool> {
    value.serialize(StructSerializer { visitor, struct_name: "", key: String::new() })
}

/// Writes the top-level attributes of one item.
struct ItemWriter<'a, S> {
    item: ContainerSerializer<'a, S>,
    fields: &'static [Field],
    /// Whether the field at a position belongs in this item.
    includes: &'a dyn Fn(usize) -> bool,
    /// Whether the crate keeps an attribute of this name for itself.
    reserves: &'a dyn Fn(&str) -> bool,
    /// serde visits the fields in order, so the field at this position is nearly always the next to come.
    next: usize,
}

impl<S: ValueSink> FieldVisitor for ItemWriter<'_, S> {
    #[inline]
    fn note(&mut self, note: Note) {
        self.item.note(note);
    }

    #[inline]
    fn visit<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        let is_flattened = |field: &Field| field.role == FieldRole::Flattened;
        let is_named = |at: &usize| same_name(self.fields[*at].attribute, name) && !is_flattened(&self.fields[*at]);
        let expected = Some(self.next).filter(|next| *next < self.fields.len() && is_named(next));
        match expected.or_else(|| (0..self.fields.len()).find(is_named)) {
            // A field's name that comes a second time is that of an attribute of a flattened field.
            Some(position) if position >= self.next || !self.fields.iter().any(is_flattened) => {
                self.next = position + 1;
                let field = &self.fields[position];
                if (self.includes)(position) { write_field(&mut self.item, field, value) } else { Ok(()) }
            }
            None if !(self.reserves)(name) => self.item.entry(name, value),
            _ => Err(CodecError::new("a flattened field has the name of a key or another attribute").in_field(name)),
        }
    }
}

/// Picks one chunk out of its entity's fields, and writes that chunk's attributes.
struct ChunkWriter<'a, S> {
    sink: &'a mut S,
    model: &'static EntityModel,
    chunk: usize,
    has_item: bool,
}

impl<S: ValueSink> FieldVisitor for ChunkWriter<'_, S> {
    fn visit<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        let field = self.model.chunk_field(self.chunk);
        if name != field.attribute {
            return Ok(());
        }
        self.has_item = if let Some(fields) = self.model.design.chunks[self.chunk].document {
            write_document(value, self.model, fields, self.sink).map_err(|error| error.in_field(name))?
        } else {
            write_field(&mut ContainerSerializer::item(self.sink), field, value)?;
            !field.omits_empty() || !matches!(inspect::kind_of(value, Inspector::IsNone), SerializedKind::None)
        };
        Ok(())
    }
}

/// The serializer behind [`visit_fields`]. It accepts only structs and maps.
struct StructSerializer<'a, S> {
    visitor: &'a mut S,
    struct_name: &'static str,
    key: String,
}

type Never = Impossible<bool, CodecError>;

impl<S: FieldVisitor> Serializer for StructSerializer<'_, S> {
    type Ok = bool;
    type Error = CodecError;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Never;

    constant_methods! { Ok(false) => serialize_none() -> bool; }
    constant_methods! { Ok(true) => serialize_unit_struct(&'static str) -> bool; }
    constant_methods! { Err(not_a_struct()) =>
        serialize_bool(bool) -> bool; serialize_char(char) -> bool; serialize_str(&str) -> bool;
        serialize_i8(i8) -> bool; serialize_i16(i16) -> bool; serialize_i32(i32) -> bool; serialize_i64(i64) -> bool;
        serialize_u8(u8) -> bool; serialize_u16(u16) -> bool; serialize_u32(u32) -> bool; serialize_u64(u64) -> bool;
        serialize_f32(f32) -> bool; serialize_f64(f64) -> bool; serialize_bytes(&[u8]) -> bool;
        serialize_unit() -> bool;
        serialize_unit_variant(&'static str, u32, &'static str) -> bool;
        serialize_seq(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&'static str, usize) -> Never;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Never;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Never;
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<bool> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<bool> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Result<bool> {
        Err(not_a_struct())
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.visitor.note(Note::FlatteningItem);
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, fields: usize) -> Result<Self> {
        // A struct is read by other rules as an item than inside a value, so its shapes differ too.
        self.visitor.note(Note::shape(name, !fields));
        Ok(Self { struct_name: name, ..self })
    }
}

fn not_a_struct() -> CodecError {
    CodecError::new("an item must serialize as a struct or a map")
}

impl<S: FieldVisitor> ser::SerializeStruct for StructSerializer<'_, S> {
    type Ok = bool;
    type Error = CodecError;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        self.visitor.visit(name, value)
    }

    #[inline]
    fn skip_field(&mut self, name: &'static str) -> Result {
        self.visitor.note(Note::shape(name, !self.struct_name.as_ptr().addr()));
        Ok(())
    }

    fn end(self) -> Result<bool> {
        Ok(true)
    }
}

impl<S: FieldVisitor> ser::SerializeMap for StructSerializer<'_, S> {
    type Ok = bool;
    type Error = CodecError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        if !inspect::is_field_name::<T>() {
            self.visitor.note(Note::LooseEntry);
        }
        self.key = inspect::map_key(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.visitor.visit(&self.key, value)
    }

    fn end(self) -> Result<bool> {
        Ok(true)
    }
}
