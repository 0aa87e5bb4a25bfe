//! A query or a scan, with no type.

use std::ops::Bound;

use super::get::{Arguments, parts};
use super::{Clause, Cursor, DynamoProjection, Parameters, Verb, View};
use crate::codec::wire::{self, Attributes, Json};
use crate::codec::{Model, PartCodec};
use crate::design::{Access, KeyAttribute, KeySchema, KeyType, Projected, Scope, Side, Slot, TableDesign, Template};
use crate::error::error;
use crate::expressions::{Arg, Comparator, Expr, Function, KeyRange, Prefix, Route, Term, canonical};
use crate::keys::{self, Cover, Selection, Test};
use crate::{Error, Result};

/// A query or a scan. The first thing that is wrong with it is kept, and reported when it is sent.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The entity, the table or the collection.
    pub(crate) name: &'static str,
    pub(crate) table: &'static TableDesign,
    pub(crate) views: Vec<View>,
    pub(crate) source: Source,
    pub(crate) filter: Expr,
    pub(crate) after: Option<Cursor>,
    pub(crate) take: Option<usize>,
    pub(crate) read_at_most: Option<usize>,
    pub(crate) consistent: bool,
    /// Whether items that no entity claims are results too.
    pub(crate) keeps_other: bool,
    pub(crate) error: Option<Error>,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Query(Query),
    /// Which segment and of how many, and how many segments to read at once.
    Scan {
        segment: Option<(u32, u32)>,
        parallel: u32,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Query {
    pub index: Option<&'static str>,
    pub schema: KeySchema,
    pub partition: String,
    pub selection: Selection,
    /// Whether the caller has selected anything.
    pub is_narrowed: bool,
    /// The arguments for the partition key. One that is in the sort key too is not asked for again.
    arguments: Vec<(usize, Option<String>)>,
    pub descending: bool,
}

/// The value of each of a listing's [`key_attributes`](Listing::key_attributes).
pub(crate) type StartKey = Vec<String>;

impl Listing {
    pub(crate) fn new(name: &'static str, table: &'static TableDesign, views: Vec<View>, source: Source) -> Self {
        let (filter, consistent) = (Expr::TRUE, false);
        Self {
            name,
            table,
            views,
            source,
            filter,
            after: None,
            take: None,
            read_at_most: None,
            consistent,
            keeps_other: false,
            error: None,
        }
    }

    /// A query of one partition of an access path.
    pub fn query<P: DynamoProjection>(access: Access, arguments: Arguments<'_>) -> Self {
        Self::of_partition(View::of::<P>(), access, arguments)
    }

    fn of_partition(view: View, access: Access, arguments: Arguments<'_>) -> Self {
        let (design, schema) = (view.model.design, view.model.design.schema(access));
        let partition = keys::render(
            design,
            &design.keys(access).partition,
            schema.partition.kind,
            Side::Partition,
            &parts(arguments),
        )
        .and_then(|partition| partition.ok_or_else(|| no_value(view.model)));
        let error = partition.as_ref().err().cloned();
        let index = design.index(access).map(|index| index.name);
        let is_in_sort_key = |field| design.keys(access).sort.is_some_and(|sort| sort.slot(field).is_some());
        let arguments = arguments.iter().filter(|(field, _)| is_in_sort_key(*field)).cloned().collect();
        let (partition, selection) = (partition.unwrap_or_default(), Selection::default());
        let mut query = Query { index, schema, partition, selection, is_narrowed: false, arguments, descending: false };
        let error = error.or(query.select_implied(view.model).err());
        Self { error, ..Self::new(design.name, design.table, vec![view], Source::Query(query)) }
    }

    /// Fixes the next part of the sort key.
    pub fn equal<T>(self, value: impl Arg<T>, part: PartCodec<T>) -> Self {
        let text = canonical(value, part);
        self.narrow(&|selection, model, template, kind| {
            selection.push_equal(model.design, template, kind, text.as_deref().ok_or_else(|| no_value(model))?)
        })
    }

    /// Selects a range of the next part.
    pub fn within<T, F>(self, range: impl KeyRange<T, F>, part: PartCodec<T>) -> Self {
        let bounds = range.bounds(part).map(|bound| match bound {
            Bound::Included(text) => text.map(Bound::Included),
            Bound::Excluded(text) => text.map(Bound::Excluded),
            Bound::Unbounded => Some(Bound::Unbounded),
        });
        self.narrow(&|selection, model, template, kind| match bounds.clone() {
            [Some(lower), Some(upper)] => selection.close(template, kind, Test::Range(lower, upper)),
            _ => Err(no_value(model)),
        })
    }

    /// Selects by the start of the next part.
    pub fn starting<T>(self, prefix: impl Prefix<T>) -> Self {
        let (_, text) = prefix.prefix();
        self.narrow(&|selection, _, template, kind| selection.close(template, kind, Test::StartsWith(text.clone())))
    }

    #[allow(clippy::type_complexity, reason = "a name would say less")]
    fn narrow(mut self, narrow: &dyn Fn(&mut Selection, &'static Model, &Template, KeyType) -> Result<()>) -> Self {
        if let (Source::Query(query), Some(view)) = (&mut self.source, self.views.first())
            && let Some((template, kind)) = query.sort_key(view.model)
        {
            query.is_narrowed = true;
            let narrowed = query
                .select_arguments(view.model, &|_| true)
                .and_then(|()| narrow(&mut query.selection, view.model, template, kind))
                .and_then(|()| query.select_implied(view.model));
            self.check(narrowed);
        }
        self
    }

    pub(crate) fn check(&mut self, result: Result<()>) {
        self.error = self.error.take().or(result.err());
    }

    pub(crate) fn add_filter(&mut self, filter: Result<Expr>) {
        let index = self.as_query().and_then(|query| self.table.index(query.index?));
        // A local index fetches what it lacks from the table.
        let partial = index.filter(|index| index.scope == Scope::Global && index.projected != Projected::All);
        let added = filter.and_then(|filter| {
            let routes = filter.routes();
            let mut attributes = routes.iter().filter_map(|route| route.top());
            if let Some((index, name)) =
                partial.and_then(|index| Some((index.name, attributes.find(|name| !index.projects(self.table, name))?)))
            {
                return Err(error!(
                    InvalidRequest,
                    "the index {index} does not project `{name}`, so a filter on it would never match"
                ));
            }
            self.filter = std::mem::replace(&mut self.filter, Expr::TRUE).and(filter);
            Ok(())
        });
        self.check(added);
    }

    pub(crate) fn as_query(&self) -> Option<&Query> {
        if let Source::Query(query) = &self.source { Some(query) } else { None }
    }

    /// The number of segments, if several are to be read at once. A cursor is in only one.
    pub(crate) fn parallel_segments(&self) -> Option<u32> {
        match (&self.source, &self.after) {
            (Source::Scan { parallel: count @ 2.., .. }, None) => Some(*count),
            _ => None,
        }
    }

    /// Whether a reply can hold many heads without the chunks that are wanted of them.
    pub(crate) fn has_chunks_apart(&self) -> bool {
        let heads_alone =
            self.as_query().is_some_and(|query| query.index.is_some()) || !matches!(self.filter, Expr::Constant(true));
        self.views.iter().any(|view| {
            let design = view.model.design;
            let run_of_heads = design.primary.sort.filter(|head| !head.slots.is_empty());
            view.chunks().any(|chunk| {
                heads_alone || run_of_heads.is_some_and(|head| head.prefix != design.chunks[chunk].sort.prefix)
            })
        })
    }

    /// The sort keys to read.
    pub(crate) fn cover(&self) -> Cover {
        if matches!(self.filter, Expr::Constant(false)) {
            return Cover::Nothing;
        }
        let Some((query, sort)) = self.as_query().and_then(|query| Some((query, query.schema.sort?))) else {
            return Cover::EVERYTHING;
        };
        let covers =
            self.views.iter().filter_map(|view| Some(query.selection.cover(query.sort_key(view.model)?.0, sort.kind)));
        let heads = covers.fold(Cover::Nothing, |hull, cover| hull.hull(cover, sort.kind));
        if query.index.is_some() || !query.selection.is_open() {
            return heads;
        }
        // Chunks that lie among the heads come with them. A collection reads its whole stretch anyway.
        let templates =
            self.views.iter().flat_map(|view| view.chunks().map(|chunk| &view.model.design.chunks[chunk].sort));
        let near =
            templates.filter(|_| self.views.len() > 1).map(|template| Selection::default().cover(template, sort.kind));
        near.fold(heads, |hull, cover| hull.hull(cover, sort.kind))
    }

    /// The call for one page, but for its start key and its limit.
    pub(crate) fn parameters<'a>(&self, mut page: Parameters<'a>, cover: &Cover) -> Parameters<'a> {
        page.consistent = self.consistent;
        let filter = match &self.source {
            Source::Query(query) => {
                (page.verb, page.index, page.descending) = (Verb::Query, query.index, query.descending);
                page.test(Clause::KeyCondition, &key_condition(query.schema, &query.partition, cover));
                self.filter.clone()
            }
            Source::Scan { segment, .. } => {
                (page.verb, page.segment) = (Verb::Scan, *segment);
                self.prefix_filter().and(self.filter.clone())
            }
        };
        page.test(Clause::Filter, &filter);
        page.project(View::projection(self.views.iter().copied(), page.index).as_deref());
        page
    }

    /// Keeps most other entities' items off the wire in a scan of one.
    fn prefix_filter(&self) -> Expr {
        let ([view], false) = (&self.views[..], self.keeps_other) else { return Expr::TRUE };
        let sides = Side::BOTH.into_iter().filter(|side| *side == Side::Partition || view.chunks().next().is_none());
        let keys = sides.filter_map(|side| view.model.design.primary.side(side).zip(self.table.primary.side(side)));
        let prefixed = keys.filter(|(template, key)| key.kind == KeyType::Text && !template.prefix.is_empty());
        prefixed.fold(Expr::TRUE, |all, (template, key)| all.and(begins_with(key, template.prefix)))
    }

    /// The attributes of a start key that the listing does not fix itself.
    fn key_attributes(&self) -> Vec<KeyAttribute> {
        let schema = self.as_query().map(|query| query.schema);
        let of_table = self.table.primary.attributes().filter(|key| schema.is_none_or(|schema| !schema.has(key.name)));
        schema.and_then(|schema| schema.sort).into_iter().chain(of_table).collect()
    }

    /// Whether no two items have one sort key.
    pub(crate) fn has_unique_keys(&self) -> bool {
        self.as_query().is_some_and(|query| self.table.primary.attributes().all(|key| query.schema.has(key.name)))
    }

    pub(crate) fn start_key(&self, item: Attributes<'_>) -> Option<StartKey> {
        self.key_attributes().iter().map(|key| Some(item.get(key.name)?.key_text(key.kind)?.into_owned())).collect()
    }

    pub(crate) fn start_members(&self, start: &StartKey) -> Vec<u8> {
        let partition = self.as_query().map(|query| (query.schema.partition, query.partition.as_str()));
        let mut members = Vec::new();
        wire::write_keys(
            &mut members,
            self.key_attributes().into_iter().zip(start.iter().map(String::as_str)).chain(partition),
        );
        members
    }

    pub(crate) fn cursor(&self, keys: StartKey) -> Cursor {
        let source = match &self.source {
            Source::Query(query) => {
                format!("{}\n{}\n{}", query.index.unwrap_or(""), u8::from(query.descending), query.partition)
            }
            Source::Scan { segment, .. } => segment.map(|(which, of)| format!("{which}/{of}")).unwrap_or_default(),
        };
        Cursor { scope: crc32fast::hash(format!("{}\n{source}", self.name).as_bytes()), keys }
    }

    /// Where the cursor, if there is one, says to start.
    pub(crate) fn start(&self) -> Result<Option<StartKey>> {
        let Some(cursor) = &self.after else { return Ok(None) };
        let attributes = self.key_attributes();
        let is_key = |(key, text): (&KeyAttribute, &String)| {
            let mut schemas = self.as_query().map(|query| query.schema).into_iter().chain([self.table.primary]);
            let is_sort = schemas.any(|schema| schema.sort == Some(*key));
            let side = if is_sort { Side::Sort } else { Side::Partition };
            !text.is_empty()
                && match key.kind {
                    KeyType::Text => text.len() <= side.limit(),
                    KeyType::Number => keys::Decimal::parse(text).is_some_and(|number| number.is_storable()),
                    KeyType::Binary => {
                        let is_hex = text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
                        is_hex && text.len() % 2 == 0 && text.len() <= 2 * side.limit()
                    }
                }
        };
        let fits = cursor.keys.len() == attributes.len() && attributes.iter().zip(&cursor.keys).all(is_key);
        if !fits || cursor.scope != self.cursor(Vec::new()).scope {
            return Err(error!(
                InvalidCursor,
                "the cursor is not from this read of {}: its entity, index, partition or direction is another",
                self.name
            ));
        }
        Ok(Some(cursor.keys.clone()))
    }
}

impl Query {
    /// Fixes each next part of the sort key that is the same throughout the partition. One that the
    /// partition key lowers or cuts is not: `Ann` and `ann` share a partition, and differ in their sort keys.
    fn select_implied(&mut self, model: &'static Model) -> Result<()> {
        let partition = model.design.access(self.index).map(|access| &model.design.keys(access).partition);
        self.select_arguments(model, &|slot| {
            let first = partition.and_then(|partition| partition.slot(slot.field));
            first.is_some_and(|first| first.keeps_whole() || first.format == slot.format)
        })
    }

    /// Fixes each next part of the sort key that the partition key has given a value, while it is `wanted`.
    fn select_arguments(&mut self, model: &'static Model, wanted: &dyn Fn(&Slot) -> bool) -> Result<()> {
        let Some((template, kind)) = self.sort_key(model) else { return Ok(()) };
        while let Some((_, Some(text))) = self
            .selection
            .next_open(template)
            .filter(|slot| wanted(slot))
            .and_then(|slot| self.arguments.iter().find(|(field, _)| *field == slot.field))
        {
            self.selection.push_equal(model.design, template, kind, text)?;
        }
        Ok(())
    }

    /// An entity's template for the sort key that is queried, and that key's type.
    pub(crate) fn sort_key(&self, model: &'static Model) -> Option<(&'static Template, KeyType)> {
        Some((model.design.keys(model.design.access(self.index)?).sort.as_ref()?, self.schema.sort?.kind))
    }

    /// Whether an entity's head item is selected.
    pub(crate) fn holds(&self, model: &'static Model, item: Attributes<'_>) -> bool {
        let Some(((template, kind), sort)) =
            self.sort_key(model).zip(self.schema.sort).filter(|_| !self.selection.is_open())
        else {
            return true;
        };
        let key = item.get(sort.name).and_then(|value| value.key_text(kind));
        key.is_some_and(|key| self.selection.holds(template, kind, &key, &|field| model.hint(item, field)))
    }
}

fn no_value(model: &Model) -> Error {
    error!(InvalidKey, "a part of a key of {} is `None`", model.design.name)
}

fn begins_with(key: KeyAttribute, prefix: &str) -> Expr {
    Expr::Call(Function::BeginsWith, Route::attribute(key.name), Json::key(key.kind, prefix))
}

pub(crate) fn key_condition(schema: KeySchema, partition: &str, cover: &Cover) -> Expr {
    let compare = |key: KeyAttribute, comparator, text: &str| {
        Expr::compare(Route::attribute(key.name), comparator, Json::key(key.kind, text))
    };
    let on_sort_key = schema.sort.map_or(Expr::TRUE, |sort| match cover {
        Cover::Exactly(key) => compare(sort, Comparator::Equal, key),
        Cover::Prefix(prefix) if !prefix.is_empty() => begins_with(sort, prefix),
        Cover::Range(Bound::Included(low), Bound::Included(high)) => Expr::Between(
            Term::Path(Route::attribute(sort.name)),
            Json::key(sort.kind, low),
            Json::key(sort.kind, high),
        ),
        Cover::Range(Bound::Included(low), _) => compare(sort, Comparator::AtLeast, low),
        Cover::Range(Bound::Excluded(low), _) => compare(sort, Comparator::Greater, low),
        Cover::Range(_, Bound::Included(high)) => compare(sort, Comparator::AtMost, high),
        Cover::Range(_, Bound::Excluded(high)) => compare(sort, Comparator::Less, high),
        Cover::Prefix(_) | Cover::Range(..) | Cover::Nothing => Expr::TRUE,
    });
    compare(schema.partition, Comparator::Equal, partition).and(on_sort_key)
}
