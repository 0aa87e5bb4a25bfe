//! Reads of items by their primary keys, and the choice of the operation that serves them.

use std::borrow::Cow;

use super::contiguous::contiguous_range;
use super::{ItemRange, PageSpec, Parameters, Projection};
use crate::Result;
use crate::design::{ItemKind, TableDesign};
use crate::keys::{KeySplit, PrimaryKey, SortKeyCondition};

/// A read of one entity, of one of its chunks, or of a marker and then the entity that it names.
#[derive(Clone, Debug)]
pub(crate) struct GetSpec {
    pub projection: Projection,
    /// The item that `key` belongs to. A marker is read in order to find the head that it names.
    pub item: ItemKind,
    pub key: PrimaryKey,
    pub split: KeySplit,
    pub consistent: bool,
}

impl GetSpec {
    /// A consistent read of the entity whose head has this key.
    pub(crate) fn consistent(projection: Projection, key: PrimaryKey, split: KeySplit) -> Self {
        Self { projection, item: ItemKind::Head, key, split, consistent: true }
    }

    /// Narrows a read of an entity to one of its chunks. The head is still read if only it can show whose the key is.
    pub(crate) fn of_chunk(self, chunk: usize) -> Result<Self> {
        let model = self.projection.model;
        Ok(if self.split.is_empty() {
            Self {
                item: ItemKind::Chunk(chunk),
                key: model.chunk_key(&self.key.borrowed(), &self.split, chunk)?,
                ..self
            }
        } else {
            Self {
                projection: Projection::new(model, Some(std::slice::from_ref(&model.chunk_field(chunk).name))),
                ..self
            }
        })
    }

    /// Appends the keys to read: its own, and for a head those of the chunks that the projection wants.
    pub(crate) fn add_keys<'a>(&'a self, keys: &mut Vec<Cow<'a, PrimaryKey>>) -> Result<()> {
        keys.push(Cow::Borrowed(&self.key));
        for chunk in self.projection.chunks().filter(|_| self.item == ItemKind::Head) {
            for split in self.split.for_chunks() {
                keys.push(Cow::Owned(self.projection.model.chunk_key(&self.key.borrowed(), split, chunk)?));
            }
        }
        Ok(())
    }
}

/// A read of the items under some primary keys. A key may come twice.
pub(crate) struct KeyRead<'a> {
    /// The name of what the caller asked for, for traces and errors.
    pub entity: &'static str,
    pub table: &'static TableDesign,
    pub keys: Vec<Cow<'a, PrimaryKey>>,
    pub consistent: bool,
    /// The attributes to fetch, or `None` for all.
    pub attributes: Option<Vec<&'static str>>,
    /// The sort keys that the items lie among, where they share a partition and nothing else sorts between them.
    pub range: Option<SortKeyCondition>,
}

/// The operation that a [`KeyRead`] is sent as.
pub(crate) enum KeyReadMethod<'a> {
    GetItem(&'a PrimaryKey),
    Query(Box<PageSpec>),
    BatchGetItem,
}

impl<'a> KeyRead<'a> {
    /// The read that serves these gets, which all have the consistency of the first.
    pub(crate) fn of_gets(first: &'a GetSpec, others: &[&'a GetSpec]) -> Result<Self> {
        let gets = || std::iter::once(first).chain(others.iter().copied());
        let mut keys = Vec::with_capacity(1 + others.len());
        gets().try_for_each(|get| get.add_keys(&mut keys))?;
        // A marker or a lone chunk is read whole.
        let projections = gets().map(|get| {
            if get.item == ItemKind::Head { get.projection } else { Projection::whole(get.projection.model) }
        });
        let design = first.projection.model.design;
        Ok(Self {
            entity: design.name,
            table: design.table,
            consistent: first.consistent,
            attributes: Projection::attributes_for(projections, None, &[]),
            range: others.is_empty().then(|| contiguous_range(first, &keys[1..])).flatten(),
            keys,
        })
    }

    pub(crate) fn method(&self) -> KeyReadMethod<'_> {
        match (self.keys.as_slice(), &self.range) {
            ([only], _) => KeyReadMethod::GetItem(only),
            ([head, ..], Some(sort)) => {
                let partition = vec![head.partition.clone()];
                let range = ItemRange::Partition { partition, sort: sort.clone(), descending: false };
                let query = PageSpec { consistent: self.consistent, ..PageSpec::new(self.entity, self.table, range) };
                KeyReadMethod::Query(Box::new(PageSpec { attributes: self.attributes.clone(), ..query }))
            }
            _ => KeyReadMethod::BatchGetItem,
        }
    }

    /// Fills in what a `GetItem` and a `BatchGetItem` have in common.
    pub(crate) fn parameters<'p>(&self, mut parameters: Parameters<'p>) -> Parameters<'p> {
        parameters.consistent = self.consistent;
        parameters.project(self.attributes.as_deref());
        parameters
    }
}
