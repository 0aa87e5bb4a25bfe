//! A caller's condition, which holds for an entity if it would hold in Rust for what a read returns.
//!
//! An entity has many stored forms, and DynamoDB compares only the attributes that it sees. So each test has a function
//! that decides it on the client, and [`Bounds`] that say how much of that DynamoDB can do.

use std::fmt;
use std::sync::Arc;

use bumpalo::Bump;

use super::reader::{Found, Level, PathReader};
use crate::Result;
use crate::design::{AttributeEncoding, Field, ItemKind};
use crate::expressions::{Bounds, DocumentPath, Expr};
use crate::mapping::StoredEntity;
use crate::value::{AttributeType, CodecError, PathSegment, ValueRef};

pub(super) type Verdict = Result<bool, CodecError>;

/// Tests, joined by `and`, `or` and `not`.
#[derive(Clone, Debug)]
pub(crate) enum Predicate {
    Test(Arc<Test>),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

/// One test of the values at one or two paths.
pub struct Test {
    readers: Vec<PathReader>,
    bounds: Bounds,
    decide: Box<Decide>,
}

/// Decides a test, given what is at each of its paths.
type Decide = dyn Fn(&[PathReader], &[Found<'_>]) -> Verdict + Send + Sync;

impl Predicate {
    pub(crate) const TRUE: Self = Self::All(Vec::new());
    pub(crate) const FALSE: Self = Self::Any(Vec::new());

    pub(crate) fn and(self, other: Self) -> Self {
        let mut all = self.conjuncts();
        all.extend(other.conjuncts());
        Self::All(all)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        let [mut any, more] = [self, other].map(|side| if let Self::Any(any) = side { any } else { vec![side] });
        any.extend(more);
        Self::Any(any)
    }

    pub(crate) fn not(self) -> Self {
        if let Self::Not(inner) = self { *inner } else { Self::Not(Box::new(self)) }
    }

    /// The predicates that must all hold for this one to hold.
    pub(crate) fn conjuncts(self) -> Vec<Self> {
        if let Self::All(all) = self { all } else { vec![self] }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        match self {
            Self::Test(test) => test.bounds.clone(),
            Self::Not(inner) => inner.bounds().not(),
            Self::All(all) => all.iter().map(Self::bounds).fold(Bounds::exact(Expr::TRUE), Bounds::and),
            Self::Any(any) => any.iter().map(Self::bounds).fold(Bounds::exact(Expr::FALSE), Bounds::or),
        }
    }

    /// Every path that the predicate tests.
    pub(crate) fn readers(&self) -> Vec<&PathReader> {
        match self {
            Self::Test(test) => test.readers.iter().collect(),
            Self::Not(inner) => inner.readers(),
            Self::All(each) | Self::Any(each) => each.iter().flat_map(Self::readers).collect(),
        }
    }

    /// Decides the predicate on the client. It is an error if a value that it needs does not decode.
    pub(crate) fn holds(&self, entity: StoredEntity<'_>) -> Result<bool> {
        self.decide(&|reader| reader.find(entity)).map_err(|error| entity.undecodable(&error))
    }

    /// The answer where there is no entity, and so no value at any path.
    pub(crate) fn holds_without_entity(&self) -> bool {
        self.decide(&|_| Ok(Found::Nothing)).unwrap_or(false)
    }

    fn decide<'a>(&self, find: &dyn Fn(&PathReader) -> Result<Found<'a>, CodecError>) -> Verdict {
        // The first answer that is not the expected one settles an `and` or an `or`.
        let each_is = |each: &[Self], expected: bool| {
            each.iter().try_fold(true, |so_far, next| Ok::<_, CodecError>(so_far && next.decide(find)? == expected))
        };
        match self {
            Self::Test(test) => match &test.readers[..] {
                [a, b] => (test.decide)(&test.readers, &[find(a)?, find(b)?]),
                readers => (test.decide)(readers, &[find(&readers[0])?]),
            },
            Self::Not(inner) => Ok(!inner.decide(find)?),
            Self::All(all) => each_is(all, true),
            Self::Any(any) => Ok(!each_is(any, false)?),
        }
    }
}

impl Test {
    /// A test of one path. `when_stored` must be right where the path has a value other than `NULL`, and false elsewhere.
    pub(super) fn of_one<F>(reader: PathReader, when_stored: Bounds, decide: F) -> Self
    where
        F: Fn(&PathReader, Found<'_>) -> Verdict + Send + Sync + 'static,
    {
        let answer_from = |level, stored| decide(&reader, reader.find_from(level, stored, &Bump::new())?);
        let without_value = when_not_stored(&reader, decide(&reader, Found::Nothing).unwrap_or(false), &answer_from);
        let bounds = if reader.is_inside_conversion() { Bounds::UNKNOWN } else { when_stored.or(without_value) };
        Self { readers: vec![reader], bounds, decide: Box::new(move |readers, found| decide(&readers[0], found[0])) }
    }

    pub(super) fn of_two<F>(readers: [PathReader; 2], bounds: Bounds, decide: F) -> Self
    where
        F: Fn(&[PathReader], &[Found<'_>]) -> Verdict + Send + Sync + 'static,
    {
        let bounds = if readers.iter().any(PathReader::is_inside_conversion) { Bounds::UNKNOWN } else { bounds };
        Self { readers: readers.into(), bounds, decide: Box::new(decide) }
    }
}

/// Decides a test, given what is stored at the level of a path that has this position.
type AnswerFrom<'a> = &'a dyn Fn(usize, Option<ValueRef<'static>>) -> Verdict;

/// The bounds of a test where its path has no value, or has `NULL`. They are false where it has another value.
///
/// A read fills such a gap with a default, so the answer depends only on the level at which the gap starts.
fn when_not_stored(reader: &PathReader, for_nothing: bool, answer_from: AnswerFrom<'_>) -> Bounds {
    // An item that lacks a required field has no meaning, so any answer will do for it.
    let gap_holds = |(position, level): (usize, &Level)| {
        if level.reads_when_missing() { answer_from(position, None).unwrap_or(for_nothing) } else { for_nothing }
    };
    let answers: Vec<_> = reader.levels().enumerate().map(gap_holds).collect();
    let nullable = || reader.outer.iter().filter(|level| level.may_be_null());
    let in_gap = if answers.iter().all(|holds| *holds) && (for_nothing || nullable().next().is_none()) {
        reader.last.is_missing()
    } else {
        let enclosing = std::iter::once(None).chain(reader.outer.iter().map(Some));
        let gaps = reader.levels().zip(enclosing).zip(answers).filter(|(_, holds)| *holds);
        let gaps = gaps.map(|((level, outer), _)| outer.map_or(Expr::TRUE, Level::is_there).and(level.is_missing()));
        gaps.chain(nullable().filter(|_| for_nothing).map(Level::is_null)).fold(Expr::FALSE, Expr::or)
    };
    let is_opaque =
        reader.last.form.field.is_some_and(|field| field.encoding.is_opaque()) && !reader.last.form.is_spread();
    let null_holds = (reader.last.may_be_null() || is_opaque)
        && answer_from(reader.outer.len(), Some(ValueRef::Null)).unwrap_or(false);
    let elsewhere = reader.may_be_elsewhere();
    let in_gap = Bounds::exact(in_gap.and(elsewhere.clone().not())).or(Bounds::unknown_where(elsewhere));
    in_gap.or(Bounds::exact(if null_holds { reader.last.is_null() } else { Expr::FALSE }))
}

impl PathReader {
    /// Holds where a read may find the value somewhere else than at its path.
    pub(super) fn may_be_elsewhere(&self) -> Expr {
        let model = self.last.form.model;
        let mut places: Vec<_> = self.levels().flat_map(Level::aliases).map(Expr::Exists).collect();
        if !self.is_raw && self.outer.is_empty() && model.is_recovered_from_keys(self.root_field) {
            places.push(self.last.is_missing());
        }
        // A list may be stored as a set, whose members have no positions for DynamoDB.
        if let (Some(list), Some(PathSegment::Index(_))) = (self.outer.last(), self.last.path.segments.last()) {
            places.push(list.is_there().and(Expr::has_type(list.path.clone(), AttributeType::List).not()));
        }
        places.into_iter().fold(Expr::FALSE, Expr::or)
    }
}

impl Level {
    pub(super) fn reads_when_missing(&self) -> bool {
        self.form.field.is_some_and(Field::reads_when_missing)
    }

    pub(super) fn may_be_null(&self) -> bool {
        !self.form.is_spread()
            && self.form.field.is_none_or(|field| field.optional || field.encoding == AttributeEncoding::Custom)
    }

    /// Holds where the value is not stored. A value that is several attributes is stored where its item is.
    pub(super) fn is_missing(&self) -> Expr {
        let partition_key = self.form.model.design.table.primary.partition.name;
        match (self.path.item, self.path.segments.is_empty()) {
            // Every entity has a head, and the filter of a query must not name its key.
            (ItemKind::Head, true) => Expr::FALSE,
            (item, true) => Expr::missing(DocumentPath::in_item(item, partition_key)),
            (_, false) => Expr::missing(self.path.clone()),
        }
    }

    pub(super) fn is_null(&self) -> Expr {
        Expr::has_type(self.path.clone(), AttributeType::Null)
    }

    /// Holds where the value is stored as something other than `NULL`.
    pub(super) fn is_there(&self) -> Expr {
        self.is_missing().not().and(if self.may_be_null() { self.is_null().not() } else { Expr::TRUE })
    }
}

impl fmt::Debug for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bounds.fmt(f)
    }
}
