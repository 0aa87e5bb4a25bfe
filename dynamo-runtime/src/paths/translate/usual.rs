//! Comparisons on the usual spelling of a value, which is the one that this crate writes.

use crate::Result;
use crate::design::{ScalarType, SlotFormat, TimeKind};
use crate::expressions::{Bounds, Comparator, DocumentPath, Expr, Function, Term};
use crate::keys::time;
use crate::mapping::Spelling;
use crate::paths::predicate::Verdict;
use crate::paths::reader::Level;
use crate::value::number::{self, Number};
use crate::value::{Attributes, PathSegment, Value};

impl Level {
    /// Holds where the value has its usual spelling. It is `None` where there is no other.
    pub(super) fn is_usual(&self, spelling: Spelling) -> Option<Expr> {
        let contains = |mark: char| Expr::Call(Function::Contains, self.path.clone(), Value::Text(mark.into()));
        let has_length = |length: usize| size(self.path.clone(), Comparator::Equal, length);
        match spelling {
            Spelling::Time { kind, length } => {
                let marks = match kind {
                    TimeKind::Date => "",
                    TimeKind::Time => ".",
                    TimeKind::Civil => "T.",
                    TimeKind::Instant => "T.Z",
                };
                let has_fraction = length > kind.pattern(SlotFormat::Seconds).sample.len();
                let marks = marks.chars().filter(|mark| *mark != '.' || has_fraction);
                let may_name_zone = has_fraction && matches!(kind, TimeKind::Time | TimeKind::Civil);
                let names_zone = if may_name_zone { contains('[') } else { Expr::FALSE };
                Some(marks.map(contains).fold(has_length(length), Expr::and).and(names_zone.not()))
            }
            Spelling::Id(pattern) => {
                let other_case = pattern.alphabet.other_case().map(contains).fold(Expr::FALSE, Expr::or);
                Some(has_length(pattern.sample.len()).and(other_case.not()))
            }
            Spelling::OneOfType(usual) => Some(Expr::has_type(self.path.clone(), usual)),
            Spelling::Unknown => Some(Expr::FALSE),
            _ => None,
        }
    }

    /// The bounds of a test that has this condition on the usual spelling.
    pub(super) fn bounds(&self, spelling: Spelling, on_usual: Expr) -> Bounds {
        match self.is_usual(spelling) {
            None => Bounds::exact(on_usual),
            Some(Expr::Constant(false)) => Bounds::UNKNOWN,
            // A comparison is false for an attribute of another type than its operand, so it needs no test of the type.
            Some(is_usual) if matches!(spelling, Spelling::OneOfType(_)) => {
                Bounds::exact(on_usual).or(Bounds::unknown_where(self.is_there().and(is_usual.not())))
            }
            Some(is_usual) => {
                Bounds::new(on_usual.clone().and(is_usual.clone()), on_usual.or(self.is_there().and(is_usual.not())))
            }
        }
    }

    /// Compares the usual spelling with an operand, which is given as serde writes it.
    pub(super) fn compare(&self, spelling: Spelling, comparator: Comparator, operand: Value) -> Result<Expr> {
        let operand = match (spelling, operand) {
            (Spelling::Time { kind, .. }, Value::Text(text)) => {
                Value::Text(time::canonical(&text, kind).unwrap_or(text))
            }
            (_, operand) => operand,
        };
        let (operand, is_exact) = self.form.to_attribute(operand)?;
        // An operand that is finer than the attribute has been cut, so it lies just after the value that is left.
        let comparator = match comparator {
            Comparator::Equal if !is_exact => return Ok(Expr::FALSE),
            Comparator::Less if !is_exact => Comparator::AtMost,
            Comparator::AtLeast if !is_exact => Comparator::Greater,
            comparator => comparator,
        };
        let numbers = |range: [String; 2]| range.map(|number| Value::Number(Number(number)));
        let range = match (spelling, &operand) {
            (Spelling::Float, Value::Number(float)) => self.numbers_that_read_as(&float.0).map(numbers),
            (Spelling::WholeSeconds, Value::Number(seconds)) => {
                Some(numbers([seconds.0.clone(), format!("{}.{:9<24}", seconds.0, "")]))
            }
            // An offset, which a read ignores, may stand in place of the last zeros. Its sign sorts before any digit.
            (Spelling::Time { kind: TimeKind::Time | TimeKind::Civil, .. }, Value::Text(text))
                if text.contains('.') && text.ends_with("000") =>
            {
                Some([Value::Text(text.trim_end_matches('0').to_owned()), operand.clone()])
            }
            _ => None,
        };
        let path = self.path.clone();
        let Some([least, greatest]) = range else { return Ok(Expr::compare(path, comparator, operand)) };
        Ok(match comparator {
            Comparator::Equal => between(path, least, greatest),
            Comparator::Less | Comparator::AtLeast => Expr::compare(path, comparator, least),
            Comparator::AtMost | Comparator::Greater => Expr::compare(path, comparator, greatest),
        })
    }

    /// The least and the greatest number that read as a float, unless only one does. Other programs print a float with
    /// 17 digits or more, or widen an `f32` first.
    fn numbers_that_read_as(&self, text: &str) -> Option<[String; 2]> {
        let number = |text: &str| Value::from_key(ScalarType::Number, text);
        let double: f64 = text.parse().ok()?;
        let spellings = if self.reread(&number(&format!("{:e}", double.next_up()))) == Some(number(text)) {
            let single: f32 = text.parse().ok()?;
            let halfway = |next: f32| format!("{:e}", f64::from(single).midpoint(next.into()));
            vec![halfway(single.next_down()), halfway(single.next_up())]
        } else if double.abs() < 1e9 && (double * 64.0).fract() == 0.0 {
            return None;
        } else {
            // Every rounding to 18 digits or more lies within one unit of the eighteenth.
            let printed = format!("{double:.17e}").replace('.', "");
            let (digits, exponent) = printed.split_once('e')?;
            let (digits, exponent) = (digits.parse::<i64>().ok()?, exponent.parse::<i32>().ok()? - 17);
            let longer = [digits - 1, digits + 1].map(|digits| format!("{digits}e{exponent}"));
            let shorter = [format!("{double:.15e}"), format!("{double:.16e}")];
            longer.into_iter().chain(shorter).filter(|spelling| spelling.parse() == Ok(double)).collect()
        };
        let storable = spellings.iter().filter_map(|spelling| number::normalized(spelling)).chain([text.to_owned()]);
        let mut storable: Vec<_> = storable.filter(|spelling| number::check(spelling).is_ok()).collect();
        storable.sort_by(|a, b| number::compare(a, b));
        Some([storable.first()?.clone(), storable.pop()?])
    }

    /// Whether a condition gives the answers of a test for the stored values near an operand.
    ///
    /// This checks a guess about a type that the crate does not know, such as that it keeps the order of its numbers.
    pub(super) fn agrees_near(&self, operand: &Value, condition: &Expr, decide: &dyn Fn(&Value) -> Verdict) -> bool {
        neighbours(operand).into_iter().chain([operand.clone()]).all(|stored| {
            let Ok(answer) = decide(&stored) else { return true };
            condition.holds(&item_with(&self.path, stored)) == answer
        })
    }
}

/// The values that a lenient type is likeliest to take for this one.
fn neighbours(value: &Value) -> Vec<Value> {
    match value {
        Value::Text(text) => [text.to_uppercase(), text.to_lowercase(), format!("{text} ")].map(Value::Text).into(),
        Value::Number(Number(text)) => {
            let near = |step: f64| Value::encode(&(text.parse::<f64>().ok()? + step)).ok();
            [-1.0, -0.25, 0.25, 1.0].into_iter().filter_map(near).collect()
        }
        Value::List(elements) if !elements.is_empty() => {
            let repeated = elements.iter().chain(elements.first()).cloned().collect();
            vec![Value::List(repeated), Value::List(elements.iter().rev().cloned().collect())]
        }
        _ => Vec::new(),
    }
}

/// An item that has this value at a path.
fn item_with(path: &DocumentPath, value: Value) -> Attributes {
    let nested = path.segments.iter().rev().fold(value, |inner, segment| match segment {
        // A test looks at one position alone, so the list need only be long enough.
        PathSegment::Index(index @ ..1024) => Value::List([vec![Value::Null; *index], vec![inner]].concat()),
        segment => inner.wrapped_in(std::slice::from_ref(segment)),
    });
    nested.into_map()
}

pub(super) fn size(path: DocumentPath, comparator: Comparator, size: usize) -> Expr {
    Expr::Compare(Term::Size(path), comparator, Term::Value(Value::integer(size)))
}

/// Holds from `low` to `high`. DynamoDB refuses a `BETWEEN` whose low bound is above its high bound.
pub(super) fn between(path: DocumentPath, low: Value, high: Value) -> Expr {
    if low.compare(&high).is_some_and(|order| order.is_le()) { Expr::Between(path, low, high) } else { Expr::FALSE }
}
