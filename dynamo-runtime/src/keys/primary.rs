//! Primary keys, and which templates can have written them.

use std::borrow::Cow;
use std::fmt;

use super::{KeyFormat, KeySplit, NO_STORED_TEXT, PartSource, decode_slot, split, unsettled_field};
use crate::Result;
use crate::design::{EntityDesign, ItemKind, KeyAttribute, KeyRole, PrimaryKeySchema, PrimaryKeyTemplates, Template};
use crate::value::{AttributesRef, Tree, TreeBuilder, ValueSink};

/// The primary key of an item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PrimaryKey {
    pub partition: String,
    /// This is empty where the table has no sort key. DynamoDB has no empty keys, so that is not ambiguous.
    pub sort: String,
}

impl PrimaryKey {
    /// The key of one of an entity's items, or `None` if one of its parts has no value.
    pub(crate) fn render(design: &EntityDesign, item: ItemKind, parts: PartSource<'_>) -> Result<Option<Self>> {
        let templates = design.item_keys(item);
        let render = |role| match templates.template(role).zip(design.table.primary.attribute(role)) {
            Some((template, attribute)) => KeyFormat { design, template, attribute, role }.render(parts),
            None => Ok(Some(String::new())),
        };
        Ok(render(KeyRole::Partition)?.zip(render(KeyRole::Sort)?).map(|(partition, sort)| Self { partition, sort }))
    }

    pub(crate) fn borrowed(&self) -> PrimaryKeyRef<'_> {
        PrimaryKeyRef { partition: Cow::Borrowed(&self.partition), sort: Cow::Borrowed(&self.sort) }
    }

    /// Each key attribute with its text.
    pub(crate) fn attributes(&self, schema: PrimaryKeySchema) -> impl Iterator<Item = (KeyAttribute, &str)> {
        schema.attributes().zip([self.partition.as_str(), &self.sort])
    }

    pub(crate) fn write_to(&self, schema: PrimaryKeySchema, sink: &mut impl ValueSink) {
        self.attributes(schema).for_each(|(attribute, text)| sink.key(attribute, text));
    }

    /// An item that has the key attributes and nothing else.
    pub(crate) fn to_item<I: FromIterator<(String, T)>, T: Tree>(&self, schema: PrimaryKeySchema) -> I {
        let mut builder = TreeBuilder::new();
        self.write_to(schema, &mut builder);
        builder.take_item()
    }
}

impl fmt::Display for PrimaryKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.borrowed().fmt(f)
    }
}

/// A [`PrimaryKey`] that borrows from an item where it can.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PrimaryKeyRef<'a> {
    pub partition: Cow<'a, str>,
    pub sort: Cow<'a, str>,
}

impl<'a> PrimaryKeyRef<'a> {
    /// The key of an item, unless one of the key attributes is missing or has another type.
    #[inline]
    pub(crate) fn of(item: AttributesRef<'a>, schema: PrimaryKeySchema) -> Option<Self> {
        let text = |attribute: KeyAttribute| item.get(attribute.name)?.key_text(attribute.kind);
        Some(Self { partition: text(schema.partition)?, sort: schema.sort.map_or(Some("".into()), text)? })
    }

    pub(crate) fn to_key(&self) -> PrimaryKey {
        PrimaryKey { partition: self.partition.to_string(), sort: self.sort.to_string() }
    }

    /// Whether the templates write this key for some values.
    pub(crate) fn fits(&self, templates: &PrimaryKeyTemplates) -> bool {
        let Some(sort) = &templates.sort else {
            return split(&templates.partition, &self.partition, NO_STORED_TEXT).is_some();
        };
        // The sort key is tried first, since entities differ in it far more often than in the partition key.
        let Some(sort_parts) = split(sort, &self.sort, NO_STORED_TEXT) else { return false };
        let Some(partition_parts) = split(&templates.partition, &self.partition, NO_STORED_TEXT) else { return false };
        // A field that is in both templates must have the same value in both keys, unless its place is uncertain.
        let is_uncertain = |field, template: &Template, key: &str| {
            let unsettled = unsettled_field(template, key, NO_STORED_TEXT);
            template.slots.iter().skip_while(|slot| Some(slot.field) != unsettled).any(|slot| slot.field == field)
        };
        templates.partition.slots.iter().zip(partition_parts).all(|(slot, part)| {
            let mut repeats = sort.slots.iter().zip(sort_parts).filter(|(other, _)| slot.repeats(other));
            repeats.all(|(other, repeated)| decode_slot(slot, part) == decode_slot(other, repeated))
                || is_uncertain(slot.field, &templates.partition, &self.partition)
                || is_uncertain(slot.field, sort, &self.sort)
        })
    }

    /// Which of its splits is meant, where this is the key of a head that was rendered from these values.
    pub(crate) fn split_by(&self, design: &EntityDesign, parts: PartSource<'_>) -> KeySplit {
        KeySplit::of(design.primary.as_lists().templates().zip([&*self.partition, &self.sort]), parts)
    }

    /// Which of an entity's items can have this key, going by its own templates alone.
    ///
    /// The chunks are tried first. A head whose key ends in free text could also write the key of a chunk.
    #[inline]
    pub(crate) fn item_kind(&self, design: &EntityDesign) -> Option<ItemKind> {
        let fits = |kind: &ItemKind| self.fits(&design.item_keys(*kind));
        let chunk = (0..design.chunks.len()).map(ItemKind::Chunk).find(fits);
        let head = || self.fits(&design.primary).then_some(ItemKind::Head);
        chunk.or_else(head).or_else(|| (0..design.uniques.len()).map(ItemKind::Marker).find(fits))
    }
}

impl fmt::Display for PrimaryKeyRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.sort {
            "" => write!(f, "({:?})", self.partition),
            sort => write!(f, "({:?}, {sort:?})", self.partition),
        }
    }
}
