//! Comparisons of one value of an entity with another.

use std::cmp::Ordering;

use bumpalo::Bump;

use super::order::{order, text_at};
use crate::Result;
use crate::design::{AttributeEncoding, KeyPartType, SerdeDefault};
use crate::expressions::{Bounds, Comparator, Expr, Term};
use crate::keys::{KeyField, KeyPart};
use crate::mapping::{FieldCodec, Spelling};
use crate::paths::predicate::Test;
use crate::paths::reader::{Level, PathReader};
use crate::value::Value;

/// A path, and how its value is decoded.
pub type Side<T> = (PathReader, FieldCodec<T>);

pub(crate) fn paths_are_equal<T: 'static>((a, codec_a): Side<T>, (b, codec_b): Side<T>) -> Result<Test> {
    let bounds = compare(&a, Comparator::Equal, &b, AttributeEncoding::Plain)?;
    Ok(Test::of_two([a, b], bounds, move |readers, found| {
        let (a, b) = (readers[0].decode(codec_a, found[0])?, readers[1].decode(codec_b, found[1])?);
        // Both are written as the first one is. A path that leads nowhere has no value, as `None` has none.
        let encode =
            |value: &Option<T>| value.as_ref().map(|value| readers[0].last.form.encode(codec_a, value)).transpose();
        match (a.as_ref().zip(b.as_ref()), codec_a.equality()) {
            (Some((a, b)), Some(equals)) => Ok(equals(a, b)),
            (Some(_), None) => {
                let (a, b) = (encode(&a)?.flatten(), encode(&b)?.flatten());
                let arena = Bump::new();
                readers[0].read_equal(a.as_ref().map(|a| a.borrow(&arena)), b.as_ref())
            }
            (None, _) => {
                Ok([encode(&a)?, encode(&b)?].into_iter().flatten().flatten().all(|value| value == Value::Null))
            }
        }
    }))
}

pub(crate) fn paths_are_in_order<T: KeyField + 'static>(
    a: Side<T>,
    comparator: Comparator,
    b: Side<T>,
) -> Result<Test> {
    let ((a, codec_a), (b, codec_b)) = (a, b);
    let bounds = compare(&a, comparator, &b, T::Part::ENCODING)?;
    Ok(Test::of_two([a, b], bounds, move |readers, found| {
        let texts = text_at(&readers[0], codec_a, found[0])?.zip(text_at(&readers[1], codec_b, found[1])?);
        Ok(texts.is_some_and(|(a, b)| comparator.accepts(order::<T>(&a, &b))))
    }))
}

fn compare(a: &PathReader, comparator: Comparator, b: &PathReader, of_type: AttributeEncoding) -> Result<Bounds> {
    let (left, right) = (a.single_path()?, b.single_path()?);
    let spellings = [a, b].map(|reader| reader.last.spelling_of_all_values(of_type));
    let usual = match spellings {
        _ if !a.last.form.is_like(b.last.form) => return Ok(Bounds::UNKNOWN),
        [Spelling::Single, Spelling::Single] => None,
        [first @ (Spelling::Time { .. } | Spelling::Id(_) | Spelling::OneOfType(_)), second] if first == second => {
            a.last.is_usual(first).zip(b.last.is_usual(first)).map(|(a, b)| a.and(b))
        }
        _ => return Ok(Bounds::UNKNOWN),
    };
    // DynamoDB refuses to compare a path with itself.
    let by_value = match (left == right, comparator.accepts(Ordering::Equal)) {
        (true, true) => a.last.is_there(),
        (true, false) => Expr::FALSE,
        (false, _) => Expr::Compare(Term::Path(left), comparator, Term::Path(right)),
    };
    let are_there = a.last.is_there().and(b.last.is_there());
    let when_stored = match usual {
        None => Bounds::exact(by_value),
        Some(usual) => {
            Bounds::new(by_value.clone().and(usual.clone()), by_value.or(are_there.clone().and(usual.not())))
        }
    };
    let is_filled_in = |reader: &PathReader| {
        !matches!(reader.may_be_elsewhere(), Expr::Constant(false)) || reader.levels().any(Level::has_default)
    };
    let may_be_absent = |reader: &PathReader| reader.levels().any(Level::may_be_null);
    // Some emulators take a missing attribute to equal `NULL` or another missing one, though it reads as its default.
    let filled_in = [a, b].into_iter().filter(|reader| comparator == Comparator::Equal && is_filled_in(reader));
    let is_stored = |reader: &PathReader| Bounds::new(reader.last.is_missing().not(), Expr::TRUE);
    let when_stored = filled_in.map(is_stored).fold(when_stored, Bounds::and);
    Ok(when_stored.or(if is_filled_in(a) || is_filled_in(b) {
        Bounds::unknown_where(are_there.not())
    } else if comparator == Comparator::Equal && may_be_absent(a) && may_be_absent(b) {
        // To DynamoDB a missing attribute equals nothing, not even another missing attribute.
        Bounds::exact(a.last.is_there().not().and(b.last.is_there().not()))
    } else {
        Bounds::exact(Expr::FALSE)
    }))
}

impl Level {
    pub(crate) fn has_default(&self) -> bool {
        self.form.field.is_some_and(|field| field.default != SerdeDefault::None)
    }

    /// The spelling of the value's type. An enum has a single one unless a variant has an alias, or takes other names.
    fn spelling_of_all_values(&self, of_type: AttributeEncoding) -> Spelling {
        let spelling = self.form.spelling(of_type);
        let own_names = match self.form.field.map(|field| field.encoding) {
            Some(AttributeEncoding::Part(KeyPartType::Choice(names))) => names.len(),
            _ => return spelling,
        };
        match self.variants() {
            Some(Spelling::Variants(names)) if names.len() > own_names => Spelling::Unknown,
            _ if self.reread(&Value::Text("\0".into())).is_some() => Spelling::Unknown,
            _ => spelling,
        }
    }
}
