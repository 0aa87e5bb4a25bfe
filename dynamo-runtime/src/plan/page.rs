//! A `Query` or a `Scan` as the service sees it: items and keys, with no entities.

use std::ops::Bound::{Excluded, Included};

use super::{ExpressionKind, Operation, Parameters};
use crate::Result;
use crate::design::{IndexDesign, KeyAttribute, KeySchema, TableDesign, limits};
use crate::expressions::{Comparator, DocumentPath, Expr, Function};
use crate::keys::SortKeyCondition;
use crate::value::{AttributesRef, Value};

/// What every page of one query or scan has in common.
#[derive(Clone, Debug)]
pub(crate) struct PageSpec {
    /// The name of what the caller asked for, for traces and errors.
    pub entity: &'static str,
    pub table: &'static TableDesign,
    /// The index that is read, or `None` for the table itself.
    pub index: Option<&'static IndexDesign>,
    pub range: ItemRange,
    pub filter: Expr,
    /// The attributes to fetch, or `None` for all.
    pub attributes: Option<Vec<&'static str>>,
    pub consistent: bool,
}

/// The items that are read, before any filter.
#[derive(Clone, Debug)]
pub(crate) enum ItemRange {
    /// Some of one partition. `partition` has a text for each attribute of the partition key.
    Partition { partition: Vec<String>, sort: SortKeyCondition, descending: bool },
    /// All of them, or those of one segment.
    Scan(Option<ScanSegment>),
}

/// One of the `total` segments of a parallel scan, counted from zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScanSegment {
    pub number: u32,
    pub total: u32,
}

impl ScanSegment {
    pub(crate) fn new(number: u32, total: u32) -> Result<Self> {
        let limit = limits::SEGMENTS;
        if number >= total || total > limit {
            bail!(InvalidRequest, "there is no segment {number} of {total}: a scan has 1 to {limit}, counted from 0");
        }
        Ok(Self { number, total })
    }
}

/// The item after which a page starts: a text for each of the [`start_attributes`](PageSpec::start_attributes).
pub(crate) type StartKey = Vec<String>;

impl PageSpec {
    /// Reads every item of the table in a range, whole and eventually consistent.
    pub(crate) fn new(entity: &'static str, table: &'static TableDesign, range: ItemRange) -> Self {
        Self { entity, table, index: None, range, filter: Expr::TRUE, attributes: None, consistent: false }
    }

    /// Whether no item can match, so that there is nothing to ask.
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.filter, Expr::Constant(false))
            || matches!(self.range, ItemRange::Partition { sort: SortKeyCondition::Nothing, .. })
    }

    /// The key attributes of the index or the table that is read.
    pub(crate) fn schema(&self) -> KeySchema<'static> {
        self.index.map_or(self.table.primary.as_lists(), |index| index.keys)
    }

    /// The attributes that identify an item among those that are read. A query's own partition key is left out.
    pub(crate) fn start_attributes(&self) -> impl Iterator<Item = KeyAttribute> + use<> {
        let schema = self.schema();
        let fixed = if let ItemRange::Partition { .. } = self.range { schema.partition.len() } else { 0 };
        schema.attributes().skip(fixed).chain(self.table.primary.attributes().filter(move |key| !schema.has(key.name)))
    }

    /// The start key of the page after this item, unless the item lacks one of its keys.
    pub(crate) fn start_key_after(&self, item: AttributesRef<'_>) -> Option<StartKey> {
        item.key_texts(self.start_attributes())
    }

    /// Whether several items of one partition can have the same sort key, as they can in an index.
    pub(crate) fn has_duplicate_keys(&self) -> bool {
        !self.table.primary.attributes().all(|key| self.schema().has(key.name))
    }

    /// Fills in the parameters of one page, except for its limit.
    pub(crate) fn parameters<'a>(&'a self, mut page: Parameters<'a>, start: Option<&'a StartKey>) -> Parameters<'a> {
        page.index = self.index.map(|index| index.name);
        page.consistent = self.consistent;
        page.key.extend(self.start_attributes().zip(start.into_iter().flatten().map(String::as_str)));
        match &self.range {
            ItemRange::Partition { partition, sort, descending } => {
                page.operation = Operation::Query;
                page.descending = *descending;
                page.add_condition(ExpressionKind::KeyCondition, &key_condition(self.schema(), partition, sort));
                if start.is_some() {
                    page.key.extend(self.schema().attributes().zip(partition.iter().map(String::as_str)));
                }
            }
            ItemRange::Scan(segment) => {
                page.operation = Operation::Scan;
                page.segment = *segment;
            }
        }
        page.add_condition(ExpressionKind::Filter, &self.filter);
        page.project(self.attributes.as_deref());
        page
    }
}

pub(super) fn begins_with(key: KeyAttribute, prefix: &str) -> Expr {
    Expr::Call(Function::BeginsWith, DocumentPath::attribute(key.name), Value::from_key(key.kind, prefix))
}

pub(crate) fn key_condition(schema: KeySchema<'_>, partition: &[String], sort: &SortKeyCondition) -> Expr {
    let compare = |key: &KeyAttribute, comparator, text: &str| {
        Expr::compare(DocumentPath::attribute(key.name), comparator, Value::from_key(key.kind, text))
    };
    let on_sort_key = schema.sort.first().map_or(Expr::TRUE, |key| match sort {
        SortKeyCondition::Exactly(text) => compare(key, Comparator::Equal, text),
        SortKeyCondition::Prefix(prefix) if !prefix.is_empty() => begins_with(*key, prefix),
        SortKeyCondition::Range(Included(low), Included(high)) => {
            let [low, high] = [low, high].map(|text| Value::from_key(key.kind, text));
            Expr::Between(DocumentPath::attribute(key.name), low, high)
        }
        SortKeyCondition::Range(Included(low), _) => compare(key, Comparator::AtLeast, low),
        SortKeyCondition::Range(Excluded(low), _) => compare(key, Comparator::Greater, low),
        SortKeyCondition::Range(_, Included(high)) => compare(key, Comparator::AtMost, high),
        SortKeyCondition::Range(_, Excluded(high)) => compare(key, Comparator::Less, high),
        SortKeyCondition::Prefix(_) | SortKeyCondition::Range(..) | SortKeyCondition::Nothing => Expr::TRUE,
    });
    let on_partition_key =
        schema.partition.iter().zip(partition).map(|(key, text)| compare(key, Comparator::Equal, text));
    on_partition_key.fold(Expr::TRUE, Expr::and).and(on_sort_key)
}
