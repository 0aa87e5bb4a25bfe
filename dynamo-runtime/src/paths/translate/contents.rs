//! Tests of what is in a value, and of how it is stored: `contains`, `starts_with`, `size`, `exists` and `has_type`.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::equality::{Comparand, names_that_read_as};
use super::usual;
use crate::Result;
use crate::design::{AttributeEncoding, ScalarType};
use crate::expressions::{Bounds, Comparator, Expr, Function};
use crate::mapping::{FieldCodec, KeyPartCodec, Spelling};
use crate::paths::operators::{Container, Counted, HasSize};
use crate::paths::predicate::Test;
use crate::paths::reader::{Found, PathReader};
use crate::value::{AttributeType, Value};

pub(crate) fn contains<T: Container + 'static>(
    reader: PathReader,
    codec: FieldCodec<T>,
    member: &T::Member,
) -> Result<Test> {
    let path = reader.single_path()?;
    let element = reader.of_element(Arc::new(FieldCodec::<T::Member>::SERDE));
    let comparand = Comparand::new(&element, FieldCodec::SERDE, member)?;
    let (spelling, operand) = comparand.map_or((Spelling::Unknown, None), |found| (found.spelling, found.value));
    let operand = operand.unwrap_or(Value::Null);
    let has = |operand: Value| Expr::Call(Function::Contains, path.clone(), operand);
    let when_stored = match spelling {
        _ if !reader.last.form.shows_members() => Bounds::UNKNOWN,
        Spelling::Single => Bounds::exact(has(operand.clone())),
        Spelling::Variants(variants) => match names_that_read_as(&element, variants, &[&operand]) {
            (names, false) => Bounds::exact(names.into_iter().map(has).fold(Expr::FALSE, Expr::or)),
            (_, true) => Bounds::new(has(operand.clone()), Expr::TRUE),
        },
        _ => Bounds::new(has(operand.clone()), Expr::TRUE),
    };
    Ok(Test::of_one(reader, when_stored, move |reader, found| {
        let contents = reader.decode(codec, found)?.map(|container| container.contents()).transpose()?;
        match (contents, &operand) {
            (Some(Value::Text(text)), Value::Text(part)) => Ok(text.contains(part)),
            (Some(Value::List(members)), _) => members.iter().try_fold(false, |so_far, member| {
                Ok(so_far || member.with_ref(|member| element.read_equal(Some(member), Some(&operand)))?)
            }),
            _ => Ok(false),
        }
    }))
}

/// Each value that reads as one of these members of a set, if those values can be listed.
pub(crate) fn every_spelling<M>(set: &PathReader, members: &[Value]) -> Option<Vec<Value>>
where
    M: Serialize + DeserializeOwned + 'static,
{
    let element = set.of_element(Arc::new(FieldCodec::<M>::SERDE));
    let mut spellings = Vec::new();
    for member in members {
        let decoded = member.with_ref(|member| M::deserialize(member).ok())?;
        match Comparand::new(&element, FieldCodec::SERDE, &decoded).ok()??.spelling {
            Spelling::Single => spellings.push(member.clone()),
            Spelling::Variants(variants) => match names_that_read_as(&element, variants, &[member]) {
                (names, false) => spellings.extend(names),
                (_, true) => return None,
            },
            _ => return None,
        }
    }
    Some(spellings)
}

/// `prefix` is canonical text, of a value that is stored as this `kind`.
pub(crate) fn starts_with<T: 'static>(
    reader: PathReader,
    codec: FieldCodec<T>,
    part: KeyPartCodec<T>,
    (kind, prefix): (ScalarType, String),
) -> Result<Test> {
    let on_usual = Expr::Call(Function::BeginsWith, reader.single_path()?, Value::from_key(kind, &prefix));
    let when_stored = reader.last.bounds(reader.last.form.spelling(part.encoding), on_usual);
    Ok(Test::of_one(reader, when_stored, move |reader, found| {
        Ok(reader
            .decode(codec, found)?
            .and_then(|value| part.text(&value))
            .is_some_and(|text| text.starts_with(&prefix)))
    }))
}

/// Compares what `len` gives in Rust.
pub(crate) fn size<T: HasSize + 'static>(
    reader: PathReader,
    codec: FieldCodec<T>,
    comparator: Comparator,
    size: usize,
) -> Test {
    let level = &reader.last;
    let compare = |comparator, size| usual::size(level.path.clone(), comparator, size);
    let (least, most) = match comparator {
        Comparator::Equal => (size, Some(size)),
        Comparator::Less => (usize::from(size == 0), Some(size.saturating_sub(1))),
        Comparator::AtMost => (0, Some(size)),
        Comparator::Greater => (size.saturating_add(1), None),
        Comparator::AtLeast => (size, None),
    };
    let at_least = |least| compare(Comparator::AtLeast, least);
    let at_most = |most: Option<usize>| most.map_or(Expr::TRUE, |most| compare(Comparator::AtMost, most));
    let is_list = || Expr::has_type(level.path.clone(), AttributeType::List);
    let is_custom = level.form.field.is_some_and(|field| field.encoding == AttributeEncoding::Custom);
    let when_stored = match T::COUNTED {
        _ if is_custom || level.form.is_spread() => Bounds::UNKNOWN,
        // Whether a value is empty is the same however it is counted.
        _ if least <= 1 && most.is_none_or(|most| most == 0) => Bounds::exact(compare(comparator, size)),
        Counted::Elements => Bounds::exact(compare(comparator, size)),
        // Servers count characters, UTF-16 units or bytes. Each of those stands for one to four bytes.
        Counted::Bytes => Bounds::new(
            at_least(least).and(at_most(most.map(|most| most / 4))),
            at_least(least.div_ceil(4)).and(at_most(most)),
        ),
        // A set that is stored as a list may have a member twice, and is then smaller than DynamoDB sees it.
        Counted::Members => {
            let is_large_enough = if least > 1 { is_list().not() } else { Expr::TRUE };
            let may_be_smaller = if most.is_some() { is_list().and(at_least(least)) } else { Expr::FALSE };
            Bounds::new(compare(comparator, size).and(is_large_enough), compare(comparator, size).or(may_be_smaller))
        }
    };
    Test::of_one(reader, when_stored, move |reader, found| {
        let length = reader.decode(codec, found)?.and_then(|value| value.length());
        Ok(length.is_some_and(|length| comparator.accepts(length.cmp(&size))))
    })
}

pub(crate) fn exists(reader: PathReader) -> Test {
    let is_stored = reader.last.is_missing().not();
    Test::of_attribute(reader, is_stored, |_| true)
}

pub(crate) fn has_type(reader: PathReader, kind: AttributeType) -> Result<Test> {
    let has_type = Expr::has_type(reader.single_path()?, kind);
    Ok(Test::of_attribute(reader, has_type, move |stored| stored == kind))
}

impl Test {
    /// A test of the type that a value is stored as, which no default satisfies.
    fn of_attribute(
        reader: PathReader,
        condition: Expr,
        accepts: impl Fn(AttributeType) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::of_one(PathReader { is_raw: true, ..reader }, Bounds::exact(condition), move |_, found| {
            Ok(matches!(found, Found::Stored(Some(stored)) if accepts(stored.attribute_type())))
        })
    }
}
