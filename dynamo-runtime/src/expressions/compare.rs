//! The tests that a path offers.

use bumpalo::Bump;

use super::roles::Testable;
use super::{
    Arg, Comparator, Condition, Container, Expr, Function, Located, Measured, Ordered, Path, Prefix, Route, Term,
};
use crate::Result;
use crate::codec::wire::Json;
use crate::codec::{Codec, Storage, Target};
use crate::design::{Clock, Encoding, Form, KeyType, Shape, limits};
use crate::error::error;
use crate::keys::KeyPart;

/// The other side of a comparison: a `T` as [`Arg`] takes it, or another path of that type.
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, a reference to it or a field of that type, found `{Self}`",
    label = "not a `{T}`"
)]
pub trait Operand<T, Kind> {
    #[doc(hidden)]
    fn operand(self, at: &Subject, codec: Codec<T>) -> Result<Other>;
}

/// What a test is of.
#[derive(Debug)]
pub struct Subject(Located);

/// What it is tested against.
#[derive(Debug)]
pub struct Other(Side);

#[derive(Debug)]
enum Side {
    /// `None`, or an empty set.
    Absent,
    Exact(Json),
    /// A time that is just after this one, which is all that the attribute can hold.
    JustAfter(Json),
    Path(Located),
}

#[derive(Debug)]
pub enum ByValue {}

#[derive(Debug)]
pub enum ByPath {}

#[diagnostic::do_not_recommend]
impl<T, A: Arg<T>> Operand<T, ByValue> for A {
    fn operand(self, at: &Subject, codec: Codec<T>) -> Result<Other> {
        at.value(self.lend(|value| at.0.write(codec, value))?).map(Other)
    }
}

#[diagnostic::do_not_recommend]
impl<T, R, C: Testable> Operand<T, ByPath> for Path<'_, T, R, C> {
    fn operand(self, _: &Subject, _: Codec<T>) -> Result<Other> {
        self.locate().map(Side::Path).map(Other)
    }
}

/// The type of a stored attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is DynamoDB's type of that name")]
pub enum AttributeType {
    String,
    Number,
    Binary,
    Bool,
    Null,
    List,
    Map,
    StringSet,
    NumberSet,
    BinarySet,
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $method:ident => $comparator:ident;)*) => {
        impl<T, R, C> Path<'_, T, R, C> {$(
            $(#[$doc])*
            pub fn $method<K>(self, other: impl Operand<T, K>) -> Condition
            where
                T: Ordered,
                C: Testable,
            {
                self.test(|at| at.order(Comparator::$comparator, other.operand(at, self.codec)?.0, T::Part::SHAPE))
            }
        )*}

        impl Size {$(
            $(#[$doc])*
            pub fn $method(self, size: usize) -> Condition {
                self.compare(Comparator::$comparator, size)
            }
        )*}
    };
}
comparisons! {
    /// It is less.
    lt => Less;
    /// It is less or equal.
    le => AtMost;
    /// It is greater.
    gt => Greater;
    /// It is greater or equal.
    ge => AtLeast;
}

impl<T, R, C> Path<'_, T, R, C> {
    /// It is equal. `eq(None)` holds where the attribute is missing or `NULL`.
    pub fn eq<K>(self, other: impl Operand<T, K>) -> Condition
    where
        C: Testable,
    {
        self.test(|at| at.equal(other.operand(at, self.codec)?.0))
    }

    /// It is not equal, which a missing attribute is to any value.
    pub fn ne<K>(self, other: impl Operand<T, K>) -> Condition
    where
        C: Testable,
    {
        self.eq(other).not()
    }

    /// It is from `low` to `high`, both included. Nothing is, where `low` is the greater.
    pub fn between(self, low: impl Arg<T>, high: impl Arg<T>) -> Condition
    where
        T: Ordered,
        C: Testable,
    {
        Condition(self.ge(low).0.and_then(|low| Ok(between(low, self.le(high).0?))))
    }

    /// It is one of these, however many or few they are.
    pub fn is_in<A: Arg<T>>(self, values: impl IntoIterator<Item = A>) -> Condition
    where
        C: Testable,
    {
        self.test(|at| {
            at.one_of(values.into_iter().map(|value| Ok(value.operand(at, self.codec)?.0)).collect::<Result<_>>()?)
        })
    }

    /// The text or the bytes start with this.
    pub fn starts_with(self, prefix: impl Prefix<T>) -> Condition
    where
        C: Testable,
    {
        let (kind, text) = prefix.prefix();
        self.test(|at| at.call(Function::BeginsWith, Json::key(kind, &text)))
    }

    /// The text has this text in it, or the list or the set has this member.
    pub fn contains(self, member: impl Arg<T::Member>) -> Condition
    where
        T: Container,
        C: Testable,
    {
        self.test(|at| {
            let member = member
                .lend(|member| Codec::SERDE.write(member, Target::Nested))
                .map_err(|error| at.0.invalid(error))?;
            member.map_or(Ok(Expr::FALSE), |member| at.call(Function::Contains, member))
        })
    }

    /// The number of its elements, members or entries, or its length.
    pub fn size(self) -> Size
    where
        T: Measured,
        C: Testable,
    {
        Size(self.locate())
    }

    /// The attribute, the element or the chunk is there, even as `NULL`.
    pub fn exists(self) -> Condition
    where
        C: Testable,
    {
        self.test(|at| Ok(Expr::Exists(at.anchor())))
    }

    /// It is not there.
    pub fn not_exists(self) -> Condition
    where
        C: Testable,
    {
        self.exists().not()
    }

    /// It is stored as this type.
    pub fn has_type(self, kind: AttributeType) -> Condition
    where
        C: Testable,
    {
        let tag = ["S", "N", "B", "BOOL", "NULL", "L", "M", "SS", "NS", "BS"][kind as usize];
        self.test(|at| Ok(Expr::has_type(at.route()?, tag)))
    }

    fn test(self, test: impl FnOnce(&Subject) -> Result<Expr>) -> Condition {
        Condition(self.locate().and_then(|located| test(&Subject(located))))
    }
}

#[allow(clippy::wrong_self_convention, reason = "a path is `Copy`")]
impl<T, R, C> Path<'_, Option<T>, R, C> {
    /// It is missing or `NULL`.
    pub fn is_none(self) -> Condition
    where
        C: Testable,
    {
        self.test(|at| at.equal(Side::Absent))
    }

    /// It has a value.
    pub fn is_some(self) -> Condition
    where
        C: Testable,
    {
        self.is_none().not()
    }
}

/// The size of a value, to compare with a number.
#[derive(Debug)]
#[must_use]
pub struct Size(Result<Located>);

impl Size {
    /// It is equal.
    pub fn eq(self, size: usize) -> Condition {
        self.compare(Comparator::Equal, size)
    }

    /// It is not equal.
    pub fn ne(self, size: usize) -> Condition {
        self.eq(size).not()
    }

    fn compare(self, comparator: Comparator, size: usize) -> Condition {
        Condition(self.0.map(|at| {
            let is_left_out_when_empty =
                matches!(at.form(), Form::Set | Form::CustomSet) && at.last.is_some_and(|field| !field.optional);
            let empty = if is_left_out_when_empty && comparator.holds(0.cmp(&size)) {
                Expr::missing(at.route.clone())
            } else {
                Expr::FALSE
            };
            Expr::Compare(Term::Size(at.route), comparator, Term::Value(Json::integer(size))).or(empty)
        }))
    }
}

impl Subject {
    fn route(&self) -> Result<Route> {
        if self.0.route.steps.is_empty() {
            let (field, name) = (self.0.last.map_or("", |field| field.name), self.0.model.design.name);
            return Err(error!(
                InvalidRequest,
                "`{field}` of {name} is several attributes: test its fields one by one"
            ));
        }
        Ok(self.0.route.clone())
    }

    /// A route that exists when the subject does. For a whole chunk that is its item's key.
    fn anchor(&self) -> Route {
        let key = || Route {
            chunk: self.0.route.chunk,
            ..Route::attribute(self.0.model.design.table.primary.partition.name)
        };
        self.route().unwrap_or_else(|_| key())
    }

    fn value(&self, json: Option<Json>) -> Result<Side> {
        let Some(json) = json.filter(|json| json.tag() != "NULL") else {
            return Ok(Side::Absent);
        };
        Ok(match self.0.route.field.filter(|_| self.0.route.chunk.is_none()) {
            None => Side::Exact(json),
            Some(field) => match super::stored_operand(self.0.model, field, json)? {
                (json, true) => Side::Exact(json),
                (json, false) => Side::JustAfter(json),
            },
        })
    }

    fn equal(&self, other: Side) -> Result<Expr> {
        Ok(match other {
            Side::Absent => {
                Expr::missing(self.anchor()).or(self.route().map_or(Expr::FALSE, |route| Expr::has_type(route, "NULL")))
            }
            Side::Exact(value) => Expr::is(self.route()?, Some(value)),
            Side::JustAfter(_) => Expr::FALSE,
            Side::Path(other) => self.beside(Comparator::Equal, other)?,
        })
    }

    fn beside(&self, comparator: Comparator, other: Located) -> Result<Expr> {
        if !self.0.is_stored_like(&other) {
            return Err(error!(
                InvalidRequest,
                "`{}` and `{}` are stored in different forms", self.0.route, other.route
            ));
        }
        Ok(Expr::Compare(Term::Path(self.route()?), comparator, Term::Path(other.route)))
    }

    fn one_of(&self, others: Vec<Side>) -> Result<Expr> {
        let (mut values, mut any) = (Vec::new(), Expr::FALSE);
        for other in others {
            match other {
                Side::Exact(value) => values.push(value),
                other => any = any.or(self.equal(other)?),
            }
        }
        values
            .chunks(limits::IN_OPERANDS)
            .try_fold(any, |any, values| Ok(any.or(Expr::In(self.route()?, values.to_vec()))))
    }

    fn order(&self, comparator: Comparator, other: Side, shape: Shape) -> Result<Expr> {
        let (route, name) = (self.route()?, self.0.model.design.name);
        let tag = if let Side::Exact(value) | Side::JustAfter(value) = &other { Some(value.tag()) } else { None };
        if !matches!(other, Side::Absent) && !self.keeps_order(shape, tag) {
            return Err(error!(
                InvalidRequest,
                "`{route}` of {name} is stored in a form that does not sort by value, so comparing it in order would \
                 give wrong answers; store it as a number, or as a top-level time with no `serde(with)`"
            ));
        }
        match (other, comparator) {
            (Side::Absent, _) => {
                Err(error!(InvalidRequest, "`{route}` of {name} cannot be compared in order with `None`"))
            }
            (Side::Exact(value), _) => Ok(Expr::compare(route, comparator, value)),
            (Side::JustAfter(value), Comparator::Less | Comparator::AtMost) => {
                Ok(Expr::compare(route, Comparator::AtMost, value))
            }
            (Side::JustAfter(value), _) => Ok(Expr::compare(route, Comparator::Greater, value)),
            (Side::Path(other), _) => self.beside(comparator, other),
        }
    }

    /// `tag` is the type that an operand came out as, where there is one to tell.
    fn keeps_order(&self, shape: Shape, tag: Option<&str>) -> bool {
        if let Storage::Own(binding) = self.0.storage() {
            let binding = &self.0.model.bindings[binding];
            let is_decimal =
                binding.template.slots.iter().any(|slot| matches!(slot.encoding, Encoding::Decimal { .. }));
            return binding.attribute.kind != KeyType::Text || !is_decimal;
        }
        match (shape, self.0.form()) {
            _ if tag == Some("N") || self.0.storage() == Storage::Epoch => true,
            (_, Form::Custom | Form::CustomSet) => shape == Shape::Bytes && tag == Some("B"),
            (Shape::Integer { .. } | Shape::Float, _) => tag.is_none(),
            (Shape::Time(Clock::Date), _) | (_, Form::Time { .. } | Form::Bytes) => true,
            (Shape::Time(_) | Shape::Bytes, _) => false,
            _ => true,
        }
    }

    fn call(&self, function: Function, argument: Json) -> Result<Expr> {
        let route = self.route()?;
        let is_readable = match self.0.form() {
            Form::Custom => false,
            Form::Bytes => function == Function::BeginsWith,
            _ => argument.tag() != "B" || function == Function::Contains,
        };
        if !is_readable {
            return Err(error!(
                InvalidRequest,
                "`{route}` of {} is stored in a form that DynamoDB cannot look into", self.0.model.design.name
            ));
        }
        Ok(Expr::Call(function, route, argument))
    }
}

impl Located {
    /// Whether equal values of one type are equal attributes in both places.
    pub(crate) fn is_stored_like(&self, other: &Self) -> bool {
        let storage = |at: &Self| match at.storage() {
            Storage::Own(binding) if at.model.bindings[binding].is_stored_as_serde_would() => Storage::Serde,
            storage => storage,
        };
        self.route.chunk == other.route.chunk && self.form() == other.form() && storage(self) == storage(other)
    }
}

/// Joins `>= low` and `<= high`. DynamoDB refuses a `BETWEEN` whose bounds are the wrong way round.
fn between(low: Expr, high: Expr) -> Expr {
    match (low, high) {
        (Expr::Compare(term, Comparator::AtLeast, Term::Value(low)), Expr::Compare(_, _, Term::Value(high))) => {
            let arena = Bump::new();
            let is_empty = low.value(&arena).compare(high.value(&arena)).is_none_or(std::cmp::Ordering::is_gt);
            if is_empty { Expr::FALSE } else { Expr::Between(term, low, high) }
        }
        (low, high) => low.and(high),
    }
}
