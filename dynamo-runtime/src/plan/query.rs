//! What a query selects: one partition, and some of the sort keys in it.

use std::borrow::Cow;

use crate::design::{AccessPath, IndexDesign, KeyAttribute, KeyRole, Slot, Template};
use crate::keys::{KeyArguments, KeyFormat, KeySplit, PartTest, PartTexts, Selection, argument_source};
use crate::mapping::{EntityModel, StoredEntity};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct QuerySpec {
    /// The entity whose accessor made the query, and the access path of that accessor.
    model: &'static EntityModel,
    access: AccessPath,
    /// The text of each attribute of the partition key.
    pub partition: Vec<String>,
    partition_split: KeySplit,
    pub selection: Selection,
    /// Whether the caller has selected by a part of the sort key.
    pub is_narrowed: bool,
    /// The arguments for the partition key that are parts of the sort key too. The caller is not asked for them again.
    repeated_arguments: PartTexts,
    pub descending: bool,
}

impl QuerySpec {
    pub(super) fn new(model: &'static EntityModel, access: AccessPath, arguments: KeyArguments<'_>) -> Result<Self> {
        let design = model.design;
        let templates = design.keys(access);
        let render = |(template, &attribute): (&Template, &KeyAttribute)| {
            let format = KeyFormat { design, template, attribute, role: KeyRole::Partition };
            format.render(&argument_source(arguments))?.ok_or_else(|| no_value(model))
        };
        let partition = templates.partition.iter().zip(design.schema(access).partition).map(render);
        let partition: Vec<_> = partition.collect::<Result<_>>()?;
        let keys = templates.partition.iter().zip(partition.iter().map(String::as_str));
        let repeated =
            arguments.iter().filter(|(field, _)| templates.sort.iter().any(|sort| sort.slot(*field).is_some()));
        let mut query = Self {
            model,
            access,
            partition_split: KeySplit::of(keys, &argument_source(arguments)),
            partition,
            selection: Selection::default(),
            is_narrowed: false,
            repeated_arguments: PartTexts(repeated.cloned().collect()),
            descending: false,
        };
        query.select_implied_parts().map(|()| query)
    }

    pub(super) fn index(&self) -> Option<&'static IndexDesign> {
        self.model.design.index(self.access)
    }

    /// Fixes the next part of the sort key to this canonical text.
    pub(crate) fn select_equal(&mut self, text: Option<&str>) -> Result<()> {
        let text = text.ok_or_else(|| no_value(self.model))?;
        self.narrow(|selection, format| selection.push(format, text))
    }

    /// Selects by a range or a prefix of the next part. The test is `None` where one of its values was.
    pub(crate) fn select_by(&mut self, test: Option<PartTest>) -> Result<()> {
        let test = test.ok_or_else(|| no_value(self.model))?;
        self.narrow(|selection, format| selection.end_with(format, test))
    }

    fn narrow(&mut self, select: impl FnOnce(&mut Selection, KeyFormat<'_>) -> Result<()>) -> Result<()> {
        let Some(format) = self.sort_key(self.model) else { return Ok(()) };
        self.is_narrowed = true;
        self.select_repeated_parts(&|_| true)?;
        select(&mut self.selection, format)?;
        self.select_implied_parts()
    }

    /// Fixes the next parts of the sort key as long as each has one value throughout the partition. A part that the
    /// partition key lowers or cuts does not: `Ann` and `ann` share a partition, yet differ in their sort keys.
    fn select_implied_parts(&mut self) -> Result<()> {
        let partition = self.model.design.keys(self.access).partition;
        self.select_repeated_parts(&|slot| {
            let mut in_partition = partition.iter().filter_map(|template| template.slot(slot.field));
            in_partition.any(|other| other.is_lossless() || other.format == slot.format)
        })
    }

    /// Fixes the next parts of the sort key as long as each is an argument for the partition key, and is `wanted`.
    fn select_repeated_parts(&mut self, wanted: &dyn Fn(&Slot) -> bool) -> Result<()> {
        let Some(format) = self.sort_key(self.model) else { return Ok(()) };
        while let Some(slot) = self.selection.next_open_slot(format.template)
            && wanted(slot)
            && let Some(text) = self.repeated_arguments.get(slot.field)
        {
            self.selection.push(format, text)?;
        }
        Ok(())
    }

    /// The sort key that is queried, and an entity's template for it. In a collection, each member has its own.
    pub(super) fn sort_key(&self, model: &'static EntityModel) -> Option<KeyFormat<'static>> {
        let design = model.design;
        let access = design.access_path(self.index().map(|index| index.name))?;
        let (template, &attribute) = design.keys(access).sort.first().zip(design.schema(access).sort.first())?;
        Some(KeyFormat { design, template, attribute, role: KeyRole::Sort })
    }

    /// Whether an entity is selected. The key condition that was sent may have let more through.
    ///
    /// Code that lacks an index changes fields and leaves its keys as they were. So for an index the fields decide.
    #[inline]
    pub(crate) fn selects(&self, entity: StoredEntity<'_>) -> Result<bool> {
        if std::ptr::eq(entity.model, self.model) && entity.is_split_otherwise(&self.partition_split)? {
            return Ok(false);
        }
        let stored_key = |key: KeyAttribute| entity.head.get(key.name)?.key_text(key.kind);
        let Some(AccessPath::Index(index)) = entity.model.design.access_path(self.index().map(|index| index.name))
        else {
            return Ok(self.selects_sort_key(entity, stored_key));
        };
        let is_selected_by_key = entity.has_usual_keys(index) && self.selects_sort_key(entity, stored_key);
        Ok((is_selected_by_key || self.selects_fields(entity, index)?) && entity.may_be_admitted(index)?)
    }

    fn selects_sort_key<'k>(
        &self,
        entity: StoredEntity<'_>,
        key: impl FnOnce(KeyAttribute) -> Option<Cow<'k, str>>,
    ) -> bool {
        let StoredEntity { model, head, .. } = entity;
        let format = (!self.selection.is_everything()).then(|| self.sort_key(model));
        let Some(KeyFormat { template, attribute, .. }) = format.flatten() else { return true };
        key(attribute).is_some_and(|text| {
            self.selection.holds(template, attribute.kind, &text, &|field| model.stored_text(head, field))
        })
    }

    /// Whether the keys that an entity's fields give it in an index are selected.
    #[cold]
    fn selects_fields(&self, entity: StoredEntity<'_>, index: usize) -> Result<bool> {
        let Some(keys) = entity.keys_by_fields(index)? else { return Ok(false) };
        let (partition, sort) = keys.split_at(self.partition.len());
        Ok(partition == self.partition && self.selects_sort_key(entity, |_| sort.first().map(Cow::from)))
    }
}

fn no_value(model: &EntityModel) -> Error {
    error!(InvalidKey, "a part of a key of {} is `None`", model.design.name)
}
