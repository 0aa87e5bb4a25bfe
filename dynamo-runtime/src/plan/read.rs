//! A query or a scan for entities, as the caller asked for it.

use std::fmt;

use super::page::begins_with;
use super::{Cursor, Filter, ItemRange, PageSpec, Projection, QuerySpec, ScanSegment};
use crate::design::{AccessPath, IndexDesign, KeyRole, ScalarType, TableDesign};
use crate::expressions::Expr;
use crate::keys::{KeyArguments, Selection, SortKeyCondition};
use crate::paths::Predicate;
use crate::{Error, Result};

/// A query or a scan. The first thing that is wrong with it is kept, and is reported when it is sent.
#[derive(Clone)]
pub struct ReadSpec {
    /// The name of the entity, the table or the collection that is read.
    pub(crate) name: &'static str,
    pub(crate) table: &'static TableDesign,
    /// The index that is read, or `None` for the table itself.
    pub(crate) index: Option<&'static IndexDesign>,
    /// What is wanted of each type of entity that the read returns.
    pub(crate) projections: Vec<Projection>,
    pub(crate) source: ReadSource,
    pub(crate) filter: Filter,
    pub(crate) after: Option<Cursor>,
    pub(crate) take: Option<usize>,
    pub(crate) read_at_most: Option<usize>,
    pub(crate) consistent: bool,
    /// Whether items that belong to no entity are results too.
    pub(crate) keeps_unclaimed: bool,
    /// Whether items that cannot be read are passed over.
    pub(crate) skips_unreadable: bool,
    pub(crate) error: Option<Error>,
}

#[derive(Clone, Debug)]
pub(crate) enum ReadSource {
    Query(QuerySpec),
    /// A scan of everything, or of one segment.
    Scan(Option<ScanSegment>),
    /// A scan of everything in this many segments, which are read at the same time.
    ParallelScan(u32),
}

impl ReadSpec {
    pub(crate) fn scan(name: &'static str, table: &'static TableDesign, projections: Vec<Projection>) -> Self {
        Self {
            name,
            table,
            index: None,
            projections,
            source: ReadSource::Scan(None),
            filter: Filter::NONE,
            after: None,
            take: None,
            read_at_most: None,
            consistent: false,
            keeps_unclaimed: false,
            skips_unreadable: false,
            error: None,
        }
    }

    /// A query of the partition that the arguments name.
    pub(crate) fn query(projection: Projection, access: AccessPath, arguments: KeyArguments<'_>) -> Self {
        let design = projection.model.design;
        let mut read = Self { index: design.index(access), ..Self::scan(design.name, design.table, vec![projection]) };
        let made =
            QuerySpec::new(projection.model, access, arguments).map(|query| read.source = ReadSource::Query(query));
        read.note(made);
        read
    }

    /// Keeps the error of a step that built the read, unless an earlier step has failed already.
    pub(crate) fn note(&mut self, step: Result<()>) {
        self.error = self.error.take().or(step.err());
    }

    pub(crate) fn as_query(&self) -> Option<&QuerySpec> {
        if let ReadSource::Query(query) = &self.source { Some(query) } else { None }
    }

    /// Changes the read if it is a query.
    pub(crate) fn change_query(&mut self, change: impl FnOnce(&mut QuerySpec) -> Result<()>) {
        if let ReadSource::Query(query) = &mut self.source {
            let changed = change(query);
            self.note(changed);
        }
    }

    pub(crate) fn has_filter(&self) -> bool {
        !self.filter.is_none()
    }

    pub(crate) fn add_filter(&mut self, predicate: Predicate) -> Result<()> {
        self.filter.add(predicate, self.index)
    }

    /// Changes what the read returns. It is an error if the index does not hold all of that.
    pub(crate) fn set_projections(&mut self, projections: Vec<Projection>) {
        self.note(projections.iter().try_for_each(|projection| projection.check_held_by(self.index)));
        self.projections = projections;
    }

    /// The number of segments to read at the same time. A cursor marks one place, so it makes the scan sequential.
    pub(crate) fn parallel_segments(&self) -> Option<u32> {
        if let (ReadSource::ParallelScan(count @ 2..), None) = (&self.source, &self.after) {
            Some(*count)
        } else {
            None
        }
    }

    /// Whether a response can hold many heads without the chunks that are wanted of them.
    pub(crate) fn has_chunks_apart(&self) -> bool {
        let returns_only_heads = self.index.is_some() || self.has_filter();
        self.projections.iter().any(|projection| {
            let design = projection.model.design;
            let varying_head = design.primary.sort.filter(|head| !head.slots.is_empty());
            let sorts_elsewhere =
                |chunk: usize| varying_head.is_some_and(|head| head.prefix != design.chunks[chunk].sort.prefix);
            projection.chunks().any(|chunk| returns_only_heads || sorts_elsewhere(chunk))
        })
    }

    /// What to ask of the service.
    pub(crate) fn page_spec(&self) -> Result<PageSpec> {
        self.error.clone().map_or(Ok(()), Err)?;
        let range = match &self.source {
            ReadSource::Query(query @ QuerySpec { partition, descending, .. }) => {
                let sort = self.sort_key_condition(query);
                ItemRange::Partition { partition: partition.clone(), sort, descending: *descending }
            }
            ReadSource::Scan(segment) => ItemRange::Scan(*segment),
            ReadSource::ParallelScan(_) => ItemRange::Scan(None),
        };
        Ok(PageSpec {
            index: self.index,
            filter: self.prefix_filter().and(self.filter.sent.clone()),
            attributes: self.attributes(self.index),
            consistent: self.consistent,
            ..PageSpec::new(self.name, self.table, range)
        })
    }

    /// The attributes to fetch from the table or from an index, or `None` for all.
    pub(crate) fn attributes(&self, index: Option<&IndexDesign>) -> Option<Vec<&'static str>> {
        Projection::attributes_for(self.projections.iter().copied(), index, &self.filter.readers().collect::<Vec<_>>())
    }

    /// The sort keys that hold every selected entity of every type that is read.
    fn sort_key_condition(&self, query: &QuerySpec) -> SortKeyCondition {
        // A collection reads its whole stretch of the table anyway, so its chunks may as well come with it.
        let reads_chunks = self.projections.len() > 1 && self.index.is_none() && query.selection.is_everything();
        let mut condition = SortKeyCondition::Nothing;
        for projection in &self.projections {
            let Some(format) = query.sort_key(projection.model) else { return SortKeyCondition::EVERYTHING };
            let kind = format.attribute.kind;
            condition = condition.union(query.selection.key_condition(format.template, kind), kind);
            for chunk in projection.chunks().filter(|_| reads_chunks) {
                let template = &projection.model.design.chunks[chunk].sort;
                condition = condition.union(Selection::default().key_condition(template, kind), kind);
            }
        }
        condition
    }

    /// A filter on the literals that an entity's keys start with. It keeps most other items out of a scan's responses.
    fn prefix_filter(&self) -> Expr {
        let is_narrow_scan = self.as_query().is_none() && !self.keeps_unclaimed;
        let ([projection], true) = (self.projections.as_slice(), is_narrow_scan) else { return Expr::TRUE };
        let roles = KeyRole::BOTH.into_iter().filter(|role| *role == KeyRole::Partition || !projection.has_chunks());
        let keys = roles
            .filter_map(|role| projection.model.design.primary.template(role).zip(self.table.primary.attribute(role)));
        let prefixed = keys.filter(|(template, key)| key.kind == ScalarType::Text && !template.prefix.is_empty());
        prefixed.fold(Expr::TRUE, |all, (template, key)| all.and(begins_with(key, template.prefix)))
    }
}

impl fmt::Debug for ReadSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::explain::read(self))
    }
}
