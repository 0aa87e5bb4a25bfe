//! Decodes a [`ValueRef`] into any `Deserialize` type.
//!
//! The deserializer reads all that serde_dynamo reads, and to the same result, except that it never rounds a
//! number, and never drops the end of a list or the content of a unit variant. It also reads binary as a sequence, a
//! list as bytes, and `1E+3` as an integer.

use std::str::FromStr;

use bumpalo::Bump;
use serde::de::value::{BorrowedStrDeserializer, SeqDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, IgnoredAny, MapAccess,
    SeqAccess, Unexpected, VariantAccess, Visitor,
};
use serde::forward_to_deserialize_any;

use super::number::{self, ExactNumber};
use super::{AttributeRef, AttributesRef, CodecError, Detail, ValueRef};

type Result<T> = std::result::Result<T, CodecError>;
type Names = &'static [&'static str];

impl ValueRef<'_> {
    #[cold]
    fn wrong_type(self, expected: &dyn Expected) -> CodecError {
        let mismatch = |found: &str| CodecError::invalid_type(Unexpected::Other(found), expected);
        let found = match self {
            Self::Text(_) => "a string",
            Self::Number(_) => "a number",
            Self::Binary(_) => "binary",
            Self::Bool(_) => "a boolean",
            Self::Null => "null",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Set(..) => "a set",
            Self::Unknown => return mismatch("an unknown type, or one nested too deep"),
        };
        mismatch(&format!("{found} ({})", self.attribute_type().tag()))
    }

    #[inline]
    fn integer<T: FromStr>(self, expected: &dyn Expected) -> Result<T> {
        let Self::Number(text) = self else { return Err(self.wrong_type(expected)) };
        text.parse()
            .or_else(|_| number::normalized(text).and_then(|plain| plain.parse().ok()).ok_or_else(|| inexact(expected)))
    }

    #[inline]
    fn float(self, expected: &dyn Expected) -> Result<f64> {
        let Self::Number(text) = self else { return Err(self.wrong_type(expected)) };
        // An `f64` holds every number of up to 15 digits well enough to print it back.
        let is_exact = |float: &f64| float.is_finite() && (text.len() <= 15 || prints_as(*float, text));
        text.parse().ok().filter(is_exact).ok_or_else(|| inexact(expected))
    }
}

impl<'a> ValueRef<'a> {
    /// The value with text in place of each number that neither a 64-bit integer nor a float holds exactly.
    pub(crate) fn with_long_numbers_as_text(self, arena: &'a Bump) -> Self {
        let each = |values: &[Self]| {
            &*arena.alloc_slice_fill_iter(values.iter().map(|value| value.with_long_numbers_as_text(arena)))
        };
        let entry = |(name, value): &AttributeRef<'a>| (*name, value.with_long_numbers_as_text(arena));
        match self {
            Self::Number(text) if self.deserialize_any(IgnoredAny).is_err() => Self::Text(text),
            Self::List(elements) => Self::List(each(elements)),
            Self::Set(kind, members) => Self::Set(kind, each(members)),
            Self::Map(entries) => Self::Map(AttributesRef(arena.alloc_slice_fill_iter(entries.0.iter().map(entry)))),
            other => other,
        }
    }
}

/// Whether a float gives back the number that it was read from, printed shortest or to as many digits.
fn prints_as(float: f64, text: &str) -> bool {
    zmij::Buffer::new().format_finite(float) == text
        || ExactNumber::parse(text).is_some_and(|number| {
            let decimals = number.significant_digits().saturating_sub(1);
            let prints = |printed: &str| ExactNumber::parse(printed).as_ref() == Some(&number);
            number.is_storable() && (prints(&float.to_string()) || prints(&format!("{float:.decimals$e}")))
        })
}

#[cold]
fn inexact(expected: &dyn Expected) -> CodecError {
    CodecError::new(format_args!("expected {expected}, found a number (N) that it cannot hold exactly"))
}

macro_rules! integers {
    ($($method:ident => $visit:ident),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let integer = self.integer(&visitor)?;
            visitor.$visit(integer)
        }
    )*};
}

macro_rules! all_integers {
    () => {
        integers!(
            deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
            deserialize_i64 => visit_i64, deserialize_i128 => visit_i128, deserialize_u8 => visit_u8,
            deserialize_u16 => visit_u16, deserialize_u32 => visit_u32, deserialize_u64 => visit_u64,
            deserialize_u128 => visit_u128
        );
    };
}

macro_rules! forward_to {
    ($target:ident: $($method:ident($($argument:ty),*)),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for ValueRef<'de> {
    type Error = CodecError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Text(text) => visitor.visit_borrowed_str(text),
            Self::Number(text) => match (text.parse(), text.parse()) {
                (Ok(signed), _) => visitor.visit_i64(signed),
                (_, Ok(unsigned)) => visitor.visit_u64(unsigned),
                _ => self.deserialize_f64(visitor),
            },
            Self::Binary(bytes) => visitor.visit_borrowed_bytes(bytes),
            Self::Bool(value) => visitor.visit_bool(value),
            Self::Null => visitor.visit_unit(),
            Self::List(_) | Self::Set(..) => self.deserialize_seq(visitor),
            Self::Map(_) => self.deserialize_map(visitor),
            Self::Unknown => Err(self.wrong_type(&visitor)),
        }
    }

    all_integers!();

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let float = self.float(&visitor)?;
        visitor.visit_f64(float)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Self::Number(text) = self else { return Err(self.wrong_type(&visitor)) };
        self.float(&visitor)?;
        match text.parse::<f32>() {
            Ok(float) if float.is_finite() => visitor.visit_f32(float),
            _ => Err(inexact(&visitor)),
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Text(text) => visitor.visit_borrowed_str(text),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Bool(value) => visitor.visit_bool(value),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Null => visitor.visit_unit(),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Binary(bytes) => visitor.visit_borrowed_bytes(bytes),
            _ => self.deserialize_seq(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::List(elements) | Self::Set(_, elements) => {
                let mut access = ListAccess { elements, next: 0 };
                let value = visitor.visit_seq(&mut access)?;
                if access.next < elements.len() {
                    let found = elements.len();
                    return Err(CodecError::new(format_args!("expected {} elements, found {found}", access.next)));
                }
                Ok(value)
            }
            Self::Binary(bytes) => SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Map(members) => visitor.visit_map(EntryAccess(members.0)),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: Names, visitor: V) -> Result<V::Value> {
        match (self, fields) {
            // An adjacently tagged enum is read as such a struct. If its content came before its tag, serde would
            // buffer the content, and a buffer cannot be read as every type.
            (Self::Map(AttributesRef([first, second])), [tag, _]) if second.0 == *tag => {
                visitor.visit_map(EntryAccess(&[*second, *first]))
            }
            (Self::Map(entries), _) => visitor.visit_map(EntryAccess(entries.0)),
            (Self::List(_), _) => self.deserialize_seq(visitor),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: Names, visitor: V) -> Result<V::Value> {
        match self {
            Self::Text(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            Self::Map(AttributesRef([(name, data)])) => visitor.visit_enum(VariantWithData { name, data: *data }),
            _ => Err(self.wrong_type(&visitor).with_detail(Detail::Variants(variants))),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    forward_to!(deserialize_str: deserialize_string(), deserialize_char(), deserialize_identifier());
    forward_to!(deserialize_bytes: deserialize_byte_buf());
    forward_to!(deserialize_unit: deserialize_unit_struct(&'static str));
    forward_to!(deserialize_seq: deserialize_tuple(usize), deserialize_tuple_struct(&'static str, usize));
}

struct ListAccess<'de> {
    elements: &'de [ValueRef<'de>],
    next: usize,
}

impl<'de> SeqAccess<'de> for ListAccess<'de> {
    type Error = CodecError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let position = self.next;
        let Some(element) = self.elements.get(position) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(*element).map(Some).map_err(|error| error.hiding(*element).in_element(position))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.len() - self.next)
    }
}

struct EntryAccess<'a, 'de>(&'a [AttributeRef<'de>]);

impl<'de> MapAccess<'de> for EntryAccess<'_, 'de> {
    type Error = CodecError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.first().map(|(name, _)| seed.deserialize(MapKey(name))).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (name, value) =
            self.0.split_off_first().ok_or_else(|| CodecError::new("a value was read before its key"))?;
        seed.deserialize(*value).map_err(|error| error.hiding(*value).in_field(name))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

/// A variant of an enum that is stored as a map of one entry.
struct VariantWithData<'de> {
    name: &'de str,
    data: ValueRef<'de>,
}

impl<'de> VariantWithData<'de> {
    fn read<T>(self, read: impl FnOnce(ValueRef<'de>) -> Result<T>) -> Result<T> {
        read(self.data).map_err(|error| error.hiding(self.data).in_field(self.name))
    }
}

impl<'de> EnumAccess<'de> for VariantWithData<'de> {
    type Error = CodecError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(MapKey(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for VariantWithData<'de> {
    type Error = CodecError;

    /// A unit variant has one stored form, so that a test of it is one comparison.
    fn unit_variant(self) -> Result<()> {
        Err(CodecError::new("a unit variant is stored as its name, and not in a map").in_field(self.name))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.read(|data| seed.deserialize(data))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.read(|data| data.deserialize_tuple(length, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, _: Names, visitor: V) -> Result<V::Value> {
        self.read(|data| data.deserialize_map(visitor))
    }
}

/// The key that the name of a map's entry reads as.
pub(crate) fn read_map_key<K: DeserializeOwned>(name: &str) -> Result<K> {
    K::deserialize(MapKey(name))
}

/// The key of a map's entry. It is stored as text, whatever its type in Rust.
#[derive(Clone, Copy)]
struct MapKey<'de>(&'de str);

impl MapKey<'_> {
    fn integer<T: FromStr>(self, expected: &dyn Expected) -> Result<T> {
        self.0.parse().map_err(|_| CodecError::invalid_type(Unexpected::Str(self.0), expected))
    }
}

impl<'de> Deserializer<'de> for MapKey<'de> {
    type Error = CodecError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.0)
    }

    all_integers!();
    integers!(deserialize_bool => visit_bool);

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}
