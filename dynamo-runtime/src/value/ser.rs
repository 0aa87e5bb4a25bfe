//! Encodes any `Serialize` type as an attribute value, in the form that serde_dynamo gives it.
//!
//! The serializer refuses what the service would refuse: NaN, a number out of range, an empty set, and deep nesting.

use std::fmt::{Display, Write as _};

use serde::ser::{self, Serialize, Serializer};

use super::inspect::{Inspector, SerializedKind};
use super::{AttributeType, CodecError, Note, ValueRef, ValueSink, inspect, number};
use crate::design::{ScalarType, limits};

type Result<T = ()> = std::result::Result<T, CodecError>;

/// Writes one attribute value to a sink.
#[derive(Debug)]
pub struct ValueSerializer<'a, S> {
    sink: &'a mut S,
    depth: usize,
    expected: Expected,
}

/// What the next value has to be.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Expected {
    AnyValue,
    /// A sequence, which is to be stored as a set of this type.
    Set(ScalarType),
    SetMember(ScalarType),
}

impl<'a, S: ValueSink> ValueSerializer<'a, S> {
    pub(crate) fn new(sink: &'a mut S) -> Self {
        Self { sink, depth: 0, expected: Expected::AnyValue }
    }

    #[inline(always)]
    #[allow(clippy::inline_always, reason = "the type of the value is a constant at each call")]
    fn scalar(self, kind: Option<ScalarType>, value: ValueRef<'_>) -> Result {
        match self.expected {
            Expected::AnyValue => self.sink.scalar(value),
            Expected::SetMember(member) if kind == Some(member) => self.sink.set_member(value),
            _ => return Err(mixed_set()),
        }
        Ok(())
    }

    #[inline]
    fn number(self, text: &str) -> Result {
        self.scalar(Some(ScalarType::Number), ValueRef::Number(text))
    }

    /// Writes a number whose type has values that DynamoDB cannot hold.
    fn checked_number(self, text: &str) -> Result {
        number::check(text).map_err(CodecError::new)?;
        self.number(text)
    }

    fn wide_integer(self, text: &str) -> Result {
        self.sink.note(Note::Unusual);
        self.checked_number(text)
    }

    /// Writes the text that `Display` gives, as serde_dynamo does. zmij finds that text faster, and agrees with
    /// `Display` up to the number of `digits` that the type always keeps.
    fn float(self, float: impl zmij::Float + Display, digits: u32) -> Result {
        match zmij::Buffer::new().format(float) {
            text if text.len() > digits as usize + 1 || text.contains('e') => self.checked_number(&float.to_string()),
            text => self.checked_number(text.strip_suffix(".0").unwrap_or(text)),
        }
    }

    #[inline]
    fn open(self, container: AttributeType) -> Result<ContainerSerializer<'a, S>> {
        if self.expected != Expected::AnyValue {
            return Err(mixed_set());
        } else if self.depth == limits::NESTING {
            return Err(too_deep());
        }
        self.sink.open(container);
        Ok(ContainerSerializer { depth: self.depth + 1, container, ..ContainerSerializer::item(self.sink) })
    }

    /// Opens the content of an enum's variant, inside a map whose one entry is named after the variant.
    fn open_variant(self, variant: &'static str, content: AttributeType) -> Result<ContainerSerializer<'a, S>> {
        let ContainerSerializer { sink, depth, .. } = self.open(AttributeType::Map)?;
        sink.note(Note::shape(variant, 0));
        sink.name(variant);
        let content = Self { sink, depth, expected: Expected::AnyValue }.open(content)?;
        Ok(ContainerSerializer { is_variant: true, ..content })
    }
}

#[cold]
pub(crate) fn too_deep() -> CodecError {
    CodecError::new(format_args!("DynamoDB nests at most {} levels", limits::NESTING))
}

#[cold]
fn mixed_set() -> CodecError {
    CodecError::new("a set holds only strings, only numbers or only binary, as its helper says")
}

macro_rules! integers {
    ($write:ident: $($method:ident($type:ty)),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result {
            self.$write(itoa::Buffer::new().format(value))
        }
    )*};
}

impl<'a, S: ValueSink> Serializer for ValueSerializer<'a, S> {
    type Ok = ();
    type Error = CodecError;
    type SerializeSeq = ContainerSerializer<'a, S>;
    type SerializeTuple = ContainerSerializer<'a, S>;
    type SerializeTupleStruct = ContainerSerializer<'a, S>;
    type SerializeTupleVariant = ContainerSerializer<'a, S>;
    type SerializeMap = ContainerSerializer<'a, S>;
    type SerializeStruct = ContainerSerializer<'a, S>;
    type SerializeStructVariant = ContainerSerializer<'a, S>;

    integers!(number: serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    integers!(number: serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    integers!(wide_integer: serialize_i128(i128), serialize_u128(u128));

    fn serialize_f32(self, value: f32) -> Result {
        self.float(value, f32::DIGITS)
    }

    fn serialize_f64(self, value: f64) -> Result {
        self.float(value, f64::DIGITS)
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result {
        self.scalar(Some(ScalarType::Text), ValueRef::Text(text))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result {
        let mut text = String::with_capacity(40);
        write!(text, "{value}").map_err(CodecError::new)?;
        self.serialize_str(&text)
    }

    fn serialize_char(self, char: char) -> Result {
        self.serialize_str(char.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.scalar(Some(ScalarType::Binary), ValueRef::Binary(bytes))
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result {
        self.scalar(None, ValueRef::Bool(value))
    }

    fn serialize_unit(self) -> Result {
        self.scalar(None, ValueRef::Null)
    }

    fn serialize_none(self) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result {
        self.sink.note(Note::shape(name, 0));
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result {
        self.sink.note(Note::shape(variant, 0));
        self.sink.note(Note::UnitVariant(variant));
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result {
        // serde_dynamo's set helpers wrap a sequence in a newtype with one of these names.
        let expected = match name {
            "\u{037E}STRINGSET\u{037E}" => Expected::Set(ScalarType::Text),
            "\u{037E}NUMBERSET\u{037E}" => Expected::Set(ScalarType::Number),
            "\u{037E}BYTESSET\u{037E}" => Expected::Set(ScalarType::Binary),
            _ => self.expected,
        };
        value.serialize(Self { expected, ..self })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        self.sink.note(Note::shape(variant, 0));
        let mut map = self.open(AttributeType::Map)?;
        map.entry(variant, value)?;
        map.finish()
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        let Expected::Set(member) = self.expected else { return self.open(AttributeType::List) };
        // The set is opened with its first member, since an empty one cannot be stored as a set.
        Ok(ContainerSerializer {
            depth: self.depth,
            container: AttributeType::set_of(member),
            expected: Expected::SetMember(member),
            ..ContainerSerializer::item(self.sink)
        })
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeSeq> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeSeq> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Self::SerializeSeq> {
        self.open_variant(variant, AttributeType::List)
    }

    #[inline]
    fn serialize_map(self, length: Option<usize>) -> Result<Self::SerializeMap> {
        // A struct with a flattened field is a map of unknown length.
        if length.is_none() {
            self.sink.note(Note::Unusual);
        }
        Ok(ContainerSerializer { has_fields: length.is_none(), ..self.open(AttributeType::Map)? })
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, fields: usize) -> Result<Self::SerializeMap> {
        self.sink.note(Note::shape(name, fields));
        Ok(ContainerSerializer { struct_name: name, ..self.open(AttributeType::Map)? })
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Self::SerializeMap> {
        Ok(ContainerSerializer { struct_name: variant, ..self.open_variant(variant, AttributeType::Map)? })
    }
}

/// Writes the content of an item, a map, a list or a set.
#[derive(Debug)]
pub struct ContainerSerializer<'a, S> {
    sink: &'a mut S,
    depth: usize,
    container: AttributeType,
    expected: Expected,
    /// Whether the container is the content of an enum's variant, whose enclosing map ends with it.
    is_variant: bool,
    /// Whether the container is a map that may have the fields of a struct or a tag, beside the entries of a Rust map.
    has_fields: bool,
    /// The name of the struct or the variant that the container is, if it is one.
    struct_name: &'static str,
    elements: usize,
    /// The key of the map entry whose value is still to come.
    next_key: String,
}

impl<'a, S: ValueSink> ContainerSerializer<'a, S> {
    /// Writes the top-level attributes of an item.
    #[inline]
    pub(crate) fn item(sink: &'a mut S) -> Self {
        let container = AttributeType::Map;
        let expected = Expected::AnyValue;
        Self {
            sink,
            depth: 0,
            container,
            expected,
            is_variant: false,
            has_fields: false,
            struct_name: "",
            elements: 0,
            next_key: String::new(),
        }
    }

    #[inline]
    pub(crate) fn entry<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        if name.is_empty() {
            return Err(CodecError::new("DynamoDB refuses an empty name in a map"));
        }
        self.sink.name(name);
        if is_tag::<T>() {
            self.has_fields = true;
            self.sink.note(Note::Tag);
        }
        self.value(value).map_err(|error| error.in_field(name))
    }

    #[inline]
    pub(crate) fn note(&mut self, note: Note) {
        self.sink.note(note);
    }

    #[inline]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        if self.is_unopened_set() {
            self.sink.open(self.container);
        }
        self.elements += 1;
        self.value(value).map_err(|error| error.in_element(self.elements - 1))
    }

    #[inline]
    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        // The innermost scalar is a level too.
        if self.depth == limits::NESTING {
            return Err(too_deep());
        }
        value.serialize(ValueSerializer { sink: self.sink, depth: self.depth, expected: self.expected })
    }

    #[inline]
    fn is_unopened_set(&self) -> bool {
        self.expected != Expected::AnyValue && self.elements == 0
    }

    #[inline]
    fn finish(self) -> Result {
        if !self.is_unopened_set() {
            self.sink.close(self.container);
        } else if self.depth == 0 {
            // An empty set is written as an empty list, which the writer of its field then leaves out.
            self.sink.container(AttributeType::List, |_| ());
        } else {
            return Err(CodecError::new("DynamoDB refuses an empty set, and only a top-level one can be left out"));
        }
        if self.is_variant {
            self.sink.close(AttributeType::Map);
        }
        Ok(())
    }
}

/// Whether serde's derive writes a value of this type as the tag of an enum. No field has either type.
#[inline]
fn is_tag<T: ?Sized>() -> bool {
    typeid::of::<T>() == typeid::of::<str>() || std::any::type_name::<T>().ends_with("::AdjacentlyTaggedEnumVariant")
}

macro_rules! containers {
    ($($trait:ident::$method:ident($($name:ident)?) => $write:ident),*) => {$(
        impl<S: ValueSink> ser::$trait for ContainerSerializer<'_, S> {
            type Ok = ();
            type Error = CodecError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result {
                self.$write($($name,)? value)
            }

            $(
                #[inline]
                fn skip_field(&mut self, $name: &'static str) -> Result {
                    self.sink.note(Note::shape($name, self.struct_name.as_ptr().addr()));
                    Ok(())
                }
            )?

            #[inline]
            fn end(self) -> Result {
                self.finish()
            }
        }
    )*};
}

containers!(
    SerializeSeq::serialize_element() => element,
    SerializeTuple::serialize_element() => element,
    SerializeTupleStruct::serialize_field() => element,
    SerializeTupleVariant::serialize_field() => element,
    SerializeStruct::serialize_field(name) => entry,
    SerializeStructVariant::serialize_field(name) => entry
);

impl<S: ValueSink> ser::SerializeMap for ContainerSerializer<'_, S> {
    type Ok = ();
    type Error = CodecError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        if !matches!(inspect::kind_of(key, Inspector::IsNone), SerializedKind::Scalar(ScalarType::Text)) {
            self.sink.note(Note::Unusual);
        }
        if self.has_fields && !inspect::is_field_name::<T>() {
            self.sink.note(Note::LooseEntry);
        }
        self.next_key = inspect::map_key(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let key = std::mem::take(&mut self.next_key);
        self.entry(&key, value)
    }

    fn end(self) -> Result {
        self.finish()
    }
}
