//! Which fields a read wants of an entity, and so which attributes and chunks it has to fetch.

use crate::Result;
use crate::design::{FieldRole, IndexDesign, STAMP, Slot, SlotFormat};
use crate::mapping::EntityModel;
use crate::paths::PathReader;

/// An entity, and the fields that are wanted of it.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    pub(crate) model: &'static EntityModel,
    wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wanted {
    Everything,
    /// The whole head, and the chunks among the fields of these Rust names.
    HeadAnd(&'static [&'static str]),
    /// The fields of these Rust names.
    Fields(&'static [&'static str]),
}

impl Projection {
    /// The fields of these Rust names, or every field for `None`.
    pub(crate) fn new(model: &'static EntityModel, fields: Option<&'static [&'static str]>) -> Self {
        Self { model, wanted: fields.map_or(Wanted::Everything, Wanted::Fields) }
    }

    pub(crate) fn whole(model: &'static EntityModel) -> Self {
        Self::new(model, None)
    }

    pub(crate) fn head(model: &'static EntityModel) -> Self {
        Self { model, wanted: Wanted::HeadAnd(&[]) }
    }

    /// The same chunks, and the whole head.
    pub(crate) fn with_whole_head(self) -> Self {
        if let Wanted::Fields(names) = self.wanted { Self { wanted: Wanted::HeadAnd(names), ..self } } else { self }
    }

    fn wants(self, field: usize) -> bool {
        match self.wanted {
            Wanted::Everything => true,
            Wanted::HeadAnd(_) if !matches!(self.model.field(field).role, FieldRole::Chunk(_)) => true,
            Wanted::HeadAnd(names) | Wanted::Fields(names) => names.contains(&self.model.field(field).name),
        }
    }

    fn fields(self) -> impl Iterator<Item = usize> {
        (0..self.model.design.fields.len()).filter(move |field| self.wants(*field))
    }

    /// The positions of the chunks that are wanted.
    pub(crate) fn chunks(self) -> impl Iterator<Item = usize> {
        (0..self.model.design.chunks.len()).filter(move |chunk| self.wants_chunk(*chunk))
    }

    pub(crate) fn wants_chunk(self, chunk: usize) -> bool {
        self.wants(self.model.design.chunks[chunk].field)
    }

    pub(crate) fn has_chunks(self) -> bool {
        self.chunks().next().is_some()
    }

    /// Refuses an index that does not hold every field that is wanted.
    pub(super) fn check_held_by(self, index: Option<&IndexDesign>) -> Result<()> {
        let design = self.model.design;
        let Some((index, access)) = index.and_then(|index| Some((index.name, design.access_path(Some(index.name))?)))
        else {
            return Ok(());
        };
        let Some(lacking) = self.fields().find(|field| !design.provides(access, *field)) else { return Ok(()) };
        bail!(InvalidRequest, "the index {index} does not project `{}` of {}", design.fields[lacking].name, design.name)
    }

    /// The attributes that a read of the table or of an index must fetch for these projections, or `None` for all.
    /// `tested` are the paths that the client has to see for a filter.
    pub(crate) fn attributes_for(
        projections: impl IntoIterator<Item = Self>,
        index: Option<&IndexDesign>,
        tested: &[&PathReader],
    ) -> Option<Vec<&'static str>> {
        let mut names = Vec::new();
        for projection in projections {
            let table = projection.model.design.table;
            let is_held = |name: &&str| index.is_none_or(|index| index.projects(table, name));
            names.extend(projection.attributes(index, tested)?.into_iter().filter(is_held));
        }
        names.extend(index.into_iter().flat_map(|index| index.keys.attributes()).map(|key| key.name));
        names.sort_unstable();
        names.dedup();
        Some(names)
    }

    fn attributes(self, index: Option<&IndexDesign>, tested: &[&PathReader]) -> Option<Vec<&'static str>> {
        if !matches!(self.wanted, Wanted::Fields(_)) || tested.iter().any(|reader| reader.entity_conversion.is_some()) {
            return None;
        }
        let model = self.model;
        // The attribute of a part shows where an unescaped part ends, or has the fraction that a cut time lacks.
        let slots = model.bindings.iter().flat_map(|binding| binding.template.slots);
        let inexact_parts =
            slots.filter(|slot| !slot.is_lossless() && slot.format != SlotFormat::Lower).map(|slot| slot.field);
        // An index's keys may be stale, so the fields that decide the entity's place in it are fetched too.
        let joined = model.design.indexes.iter().filter(|joined| index.is_some_and(|index| index.name == joined.on));
        let placing = joined.flat_map(|joined| {
            joined.keys.slots().map(|slot| slot.field).chain(joined.when_fields.unwrap_or_default().iter().copied())
        });
        let needed: Vec<_> =
            self.fields().chain(placing).chain(tested.iter().map(|reader| reader.root_field)).collect();
        let mut names = Vec::new();
        for field in needed.iter().copied().chain(inexact_parts).chain(model.ttl).map(|field| model.field(field)) {
            let mut stored = std::slice::from_ref(field);
            if let FieldRole::Chunk(chunk) = field.role {
                names.extend([STAMP, &model.stamp_attributes[chunk]]);
                stored = model.design.chunks[chunk].document.unwrap_or(stored);
            }
            // The design does not know the names of a flattened field's attributes, so all are fetched.
            if stored.iter().any(|field| field.role == FieldRole::Flattened) {
                return None;
            }
            names.extend(stored.iter().flat_map(|field| field.aliases.iter().chain([&field.attribute])));
        }
        let holds_wanted_part = |slots: &[Slot]| slots.iter().any(|slot| needed.contains(&slot.field));
        let keys =
            model.bindings.iter().filter(|binding| binding.is_primary || holds_wanted_part(binding.template.slots));
        names.extend(keys.map(|binding| binding.attribute.name));
        Some(names)
    }
}
