//! `eq`, `is_in` and `is_none`.

use super::usual;
use crate::Result;
use crate::design::{AttributeEncoding, KeyPartType, limits};
use crate::expressions::{Bounds, Comparator, DocumentPath, Expr, Function, Term};
use crate::mapping::{FieldCodec, Spelling};
use crate::paths::Arg;
use crate::paths::predicate::{Test, Verdict};
use crate::paths::reader::{Found, Level, PathReader};
use crate::value::inspect::SerializedKind;
use crate::value::{AttributeType, Value, ValueRef};

/// A value that a stored one is compared with.
pub(super) struct Comparand {
    /// The value as serde writes it, or `None` where it is left out.
    pub value: Option<Value>,
    pub spelling: Spelling,
}

impl Comparand {
    /// The result is `None` for a value that nothing reads as, such as a time that is finer than its helper keeps.
    pub(super) fn new<T>(reader: &PathReader, codec: FieldCodec<T>, operand: &T) -> Result<Option<Self>> {
        let level = &reader.last;
        let value = reader.encode(codec, operand)?;
        if !codec.reads_back(level.form, operand, value.as_ref()) {
            return Ok(None);
        }
        let spelling = match (level.form.spelling(AttributeEncoding::Plain), &value) {
            (Spelling::Single | Spelling::Unknown, Some(Value::Text(_))) if level.may_be_enum() => level.variants(),
            (Spelling::Single, _) => Some(Spelling::Single),
            (Spelling::Unknown, _) => None,
            (known, _) => Some(known),
        };
        let guess = || guess_spelling(reader, value.as_ref()?, codec.primitives(operand));
        Ok(Some(Self { spelling: spelling.or_else(guess).unwrap_or(Spelling::Unknown), value }))
    }

    fn is_none(&self) -> bool {
        self.value.as_ref().is_none_or(|value| *value == Value::Null)
    }
}

impl Level {
    fn may_be_enum(&self) -> bool {
        let encoding = self.form.field.map_or(AttributeEncoding::Plain, |field| field.encoding);
        let is_enum = matches!(encoding, AttributeEncoding::Part(KeyPartType::Choice(_))) || encoding.is_opaque();
        is_enum && self.form.is_stored_as_encoded()
    }

    /// The spelling of an enum, if the value's type is one.
    pub(super) fn variants(&self) -> Option<Spelling> {
        self.codec.variants().map(Spelling::Variants)
    }
}

/// The spelling of a type that the design says nothing about, from one of its values.
fn guess_spelling(reader: &PathReader, value: &Value, primitives: SerializedKind) -> Option<Spelling> {
    let level = &reader.last;
    let spelling = match (primitives, value) {
        _ if !level.form.is_stored_as_encoded() => return None,
        (SerializedKind::Float, _) => return Some(Spelling::Float),
        (SerializedKind::Scalar(_) | SerializedKind::Bool, _) => Spelling::Single,
        (SerializedKind::Members(_) | SerializedKind::Empty, _) | (_, Value::Number(_)) => {
            Spelling::OneOfType(value.attribute_type())
        }
        _ => return None,
    };
    let is_equal = |stored: &Value| stored.with_ref(|stored| reader.read_equal(Some(stored), Some(value)));
    level.agrees_near(value, &Expr::is(level.path.clone(), Some(value.clone())), &is_equal).then_some(spelling)
}

/// Tests whether the value equals one of the operands.
pub(crate) fn is_one_of<T>(
    reader: PathReader,
    codec: FieldCodec<T>,
    operands: impl IntoIterator<Item: Arg<T>>,
) -> Result<Test> {
    let comparands = operands.into_iter().map(|operand| operand.lend(|value| Comparand::new(&reader, codec, value)));
    let comparands: Vec<_> = comparands.filter_map(Result::transpose).collect::<Result<_>>()?;
    let values: Vec<_> = comparands.iter().filter(|comparand| !comparand.is_none()).collect();
    let mut when_stored = Bounds::exact(Expr::FALSE);
    for group in values.chunk_by(|a, b| a.spelling == b.spelling) {
        let values = group.iter().filter_map(|comparand| comparand.value.as_ref());
        when_stored = when_stored.or(equals_any(&reader, group[0].spelling, &values.collect::<Vec<_>>())?);
    }
    let none = comparands.iter().find(|comparand| comparand.is_none());
    if let Some(none) = none {
        when_stored = when_stored
            .or(reads_as_left_out(&reader.last, &|stored| reader.read_equal(Some(stored), none.value.as_ref())));
    }
    let has_none = none.is_some();
    Ok(Test::of_one(reader, when_stored, move |reader, found| {
        let Found::Stored(stored) = found else { return Ok(has_none) };
        let is_equal = |comparand: &Comparand| reader.read_equal(stored, comparand.value.as_ref());
        comparands.iter().try_fold(false, |so_far, comparand| Ok(so_far || is_equal(comparand)?))
    }))
}

pub(crate) fn is_none<T: 'static>(reader: PathReader, codec: FieldCodec<Option<T>>) -> Test {
    let decide = move |reader: &PathReader, found: Found<'_>| Ok(reader.decode(codec, found)?.flatten().is_none());
    let when_stored = match reader.encode(codec, &None) {
        _ if reader.last.form.is_spread() && reader.last.form.document().is_none() => Bounds::UNKNOWN,
        Ok(Some(written)) if written != Value::Null => {
            Bounds::new(Expr::is(reader.last.path.clone(), Some(written)), Expr::TRUE)
        }
        _ => reads_as_left_out(&reader.last, &|stored| decide(&reader, Found::Stored(Some(stored)))),
    };
    Test::of_one(reader, when_stored, decide)
}

/// Where a stored value other than `NULL` reads as one that is left out, which is `None` or an empty set.
fn reads_as_left_out(level: &Level, decide: &dyn Fn(ValueRef<'_>) -> Verdict) -> Bounds {
    use ValueRef::{Bool, List, Number, Text};
    let Some(field) = level.form.field.filter(|_| !level.form.is_spread()) else { return Bounds::exact(Expr::FALSE) };
    let blanks = [Text(""), Text("\0"), Number("0"), Number("-1"), Bool(false), List(&[])];
    match field.encoding {
        AttributeEncoding::Set | AttributeEncoding::CustomSet if !field.optional => {
            Bounds::exact(usual::size(level.path.clone(), Comparator::Equal, 0))
        }
        // A helper that reads any of these as `None` may read anything so.
        AttributeEncoding::Custom if blanks.into_iter().any(|blank| decide(blank).unwrap_or(false)) => Bounds::UNKNOWN,
        _ => Bounds::exact(Expr::FALSE),
    }
}

/// Where a stored value equals one of these, which all have the same spelling.
fn equals_any(reader: &PathReader, spelling: Spelling, values: &[&Value]) -> Result<Bounds> {
    let level = &reader.last;
    let path = reader.single_path()?;
    let any = |each: &mut dyn Iterator<Item = Result<Expr>>| {
        Ok::<_, crate::Error>(joined(&path, each.collect::<Result<_>>()?))
    };
    if let Spelling::Variants(variants) = spelling {
        let (names, has_other) = names_that_read_as(reader, variants, values);
        let named = any(&mut names.into_iter().map(|name| Ok(Expr::is(path.clone(), Some(name)))))?;
        let is_text = Expr::has_type(path, AttributeType::String);
        return Ok(Bounds::exact(if has_other { is_text.and(named.not()) } else { named }));
    } else if let ([Value::List(members)], true) = (values, level.form.is_set()) {
        return Ok(has_exactly(level, members));
    }
    let compare =
        |spelling| any(&mut values.iter().map(|value| level.compare(spelling, Comparator::Equal, (*value).clone())));
    Ok(match level.is_usual(spelling) {
        None => Bounds::exact(compare(spelling)?),
        // What was written for a value reads as that value, even if it is not in the usual spelling.
        Some(_) => {
            Bounds::new(compare(Spelling::Single)?, level.bounds(spelling, compare(spelling)?).necessary().clone())
        }
    })
}

/// The names of an enum's variants that read as one of the values. If every unknown name does so too, this returns the
/// names that do not, and `true`.
pub(super) fn names_that_read_as(reader: &PathReader, variants: &[&str], values: &[&Value]) -> (Vec<Value>, bool) {
    let matches =
        |name: &str| reader.last.reread(&Value::Text(name.to_owned())).is_some_and(|read| values.contains(&&read));
    let has_other = matches("\0");
    let names = variants.iter().filter(|name| matches(name) != has_other);
    (names.map(|name| Value::Text((*name).to_owned())).collect(), has_other)
}

/// Joins conditions with `OR`, and gathers those that are equalities into `IN`.
fn joined(path: &DocumentPath, conditions: Vec<Expr>) -> Expr {
    if conditions.len() == 1 {
        return conditions.into_iter().fold(Expr::FALSE, Expr::or);
    }
    let mut operands = Vec::new();
    let mut any = Expr::FALSE;
    for condition in conditions {
        match condition {
            Expr::Compare(_, Comparator::Equal, Term::Value(operand)) => operands.push(operand),
            other => any = any.or(other),
        }
    }
    operands.chunks(limits::IN_OPERANDS).map(|group| Expr::In(path.clone(), group.to_vec())).fold(any, Expr::or)
}

/// Where a set that is stored as a list has these members, in any order, and no others. The list may repeat a member.
fn has_exactly(level: &Level, members: &[Value]) -> Bounds {
    let has_size = usual::size(level.path.clone(), Comparator::Equal, members.len());
    let contains = |member: &Value| Expr::Call(Function::Contains, level.path.clone(), member.clone());
    let sufficient = members.iter().map(contains).fold(has_size, Expr::and);
    if members.is_empty() { Bounds::exact(sufficient) } else { Bounds::new(sufficient, Expr::TRUE) }
}
