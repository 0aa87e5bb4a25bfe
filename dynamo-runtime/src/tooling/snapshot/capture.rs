//! Turns the design's constants into the file's records.

use super::format::{
    Chunk, Encoding, Entity, EntityIndex, Field, FieldRole, IfMissing, Index, Key, KeyAttribute, Names, PartType,
    Table, VERSION, When, ZeroTtl,
};
use super::template::{Slot, Template};
use crate::DynamoTable;
use crate::design::check::shared_key;
use crate::design::{
    self, EntityDesign, IndexKind, IndexProjection, ItemKind, KeyPartType, KeySchema, KeyTemplates, ScalarType,
    SerdeDefault, SlotFormat, TimeKind,
};
use crate::execution::schema::ttl_attribute;
use crate::mapping::{EntityModel, KeyBinding, Location};

pub(super) fn table<T: DynamoTable>() -> Table {
    let indexes = T::TABLE.indexes.iter().map(|index| {
        let projects = match index.projection {
            IndexProjection::All => None,
            IndexProjection::Keys => Some(Names::new()),
            IndexProjection::Include(attributes) => Some(names(attributes.iter().copied())),
        };
        let global = index.kind == IndexKind::Global;
        (index.name.into(), Index { global, key: schema(index.keys), projects })
    });
    Table {
        snapshot_version: VERSION,
        key: schema(T::TABLE.primary.as_lists()),
        ttl: ttl_attribute(T::ENTITIES).map(Into::into),
        indexes: indexes.collect(),
        entities: T::MODELS.iter().map(|model| (entity_name(model(), model().design), entity(model()))).collect(),
    }
}

/// An entity's name in the file. Structs in different modules can have the same name, so later ones are numbered.
fn entity_name(model: &EntityModel, design: &EntityDesign) -> String {
    let is_namesake = |other: &&&EntityDesign| other.name == design.name && other.position < design.position;
    match model.table_entities.iter().filter(is_namesake).count() {
        0 => design.name.into(),
        earlier => format!("{} ({})", design.name, earlier + 1),
    }
}

fn names<'a>(names: impl Iterator<Item = &'a str>) -> Names {
    names.map(Into::into).collect()
}

/// The file has room for one attribute in each role, which is all that the derives can declare.
fn key<T, U>(partition: &[T], sort: &[T], record: impl Fn(&T) -> U) -> Key<U> {
    match (partition, sort) {
        ([partition], []) => Key { partition: record(partition), sort: None },
        ([partition], [sort]) => Key { partition: record(partition), sort: Some(record(sort)) },
        _ => unreachable!("a key has one attribute in each role"),
    }
}

fn schema(schema: KeySchema<'_>) -> Key<KeyAttribute> {
    key(schema.partition, schema.sort, |key| match key.kind {
        ScalarType::Text => KeyAttribute::Text(key.name.into()),
        ScalarType::Number => KeyAttribute::Number(key.name.into()),
        ScalarType::Binary => KeyAttribute::Binary(key.name.into()),
    })
}

fn entity(model: &'static EntityModel) -> Entity {
    let design = model.design;
    let templates = |keys: KeyTemplates<'_>| key(keys.partition, keys.sort, |one| template(design, one));
    let indexes = design.indexes.iter().map(|index| {
        let when = index.when_fields.map(|fields| When {
            fields: names(fields.iter().map(|field| design.fields[*field].name)),
            source: without_spaces(index.when_source),
        });
        (index.on.into(), EntityIndex { key: templates(index.keys), when })
    });
    let fields = design.fields.iter().enumerate().map(|(position, declared)| {
        let mut field = field(model, declared);
        if let Location::KeyAttribute(binding) = model.form(position).location() {
            field.form = key_encoding(&model.bindings[binding]).or(field.form);
        }
        (declared.name.into(), field)
    });
    Entity {
        key: templates(design.primary.as_lists()),
        fields: fields.collect(),
        indexes: indexes.collect(),
        unique: design.uniques.iter().map(|unique| template(design, &unique.key)).collect(),
        constants: design.constants.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect(),
        shadows: shadowed(model).map(|other| entity_name(model, other)).collect(),
    }
}

fn shadowed(model: &EntityModel) -> impl Iterator<Item = &'static EntityDesign> {
    model.table_entities.iter().copied().filter(|other| model.design.shadows.contains(&other.position))
}

/// Removes the white space between tokens, in which compilers differ. White space inside a string is kept.
fn without_spaces(source: &str) -> String {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let kept = source.chars().filter(|character| {
        is_quoted ^= *character == '"' && !is_escaped;
        is_escaped = *character == '\\' && !is_escaped;
        is_quoted || !character.is_whitespace()
    });
    kept.collect()
}

fn template(design: &EntityDesign, template: &design::Template) -> Template {
    let slots = template.slots.iter().map(|slot| Slot {
        field: design.fields[slot.field].name.into(),
        format: format(slot),
        suffix: slot.suffix.into(),
    });
    Template { prefix: template.prefix.into(), slots: slots.collect() }
}

/// A slot's format as a template spells it. `:plain` is left out where it makes no difference to the key.
fn format(slot: &design::Slot) -> String {
    match slot.format {
        SlotFormat::Plain if slot.is_ambiguous() => ":plain".into(),
        SlotFormat::Natural | SlotFormat::Plain => String::new(),
        SlotFormat::Lower => ":lower".into(),
        SlotFormat::Padded(width) => format!(":0{width}"),
        SlotFormat::Millis => ":ms".into(),
        SlotFormat::Seconds => ":s".into(),
    }
}

/// The encoding of a field that is its own key attribute, if being a key changes how it is stored.
fn key_encoding(binding: &KeyBinding) -> Option<Encoding> {
    let slot = binding.template.only_slot().filter(|_| !binding.holds_value_unchanged())?;
    let is_enum = matches!(slot.part_type, KeyPartType::Choice(names) if !names.contains(&"true"));
    (!is_enum).then(|| Encoding::Key(format(slot)))
}

fn field(model: &EntityModel, field: &design::Field) -> Field {
    Field {
        attribute: field.attribute.into(),
        type_name: field.type_name.into(),
        if_missing: match field.default {
            _ if field.omits_empty() => IfMissing::Empty,
            SerdeDefault::None => IfMissing::Error,
            SerdeDefault::Default => IfMissing::Default,
            SerdeDefault::Function => IfMissing::Function,
        },
        optional: field.optional,
        aliases: names(field.aliases.iter().copied()),
        form: match field.encoding {
            design::AttributeEncoding::Plain
            | design::AttributeEncoding::Part(_)
            | design::AttributeEncoding::Converted => None,
            design::AttributeEncoding::Custom => Some(Encoding::Custom),
            design::AttributeEncoding::Set | design::AttributeEncoding::CustomSet => Some(Encoding::Set),
            design::AttributeEncoding::Bytes => Some(Encoding::Bytes),
            design::AttributeEncoding::Time { kind, .. } => part(KeyPartType::Time(kind)).map(Encoding::Time),
        },
        part: part(field.part_type),
        role: match field.role {
            design::FieldRole::Stored => None,
            design::FieldRole::KeyOnly => Some(FieldRole::KeyOnly),
            design::FieldRole::Flattened => Some(FieldRole::Flattened),
            design::FieldRole::Version => Some(FieldRole::Version),
            design::FieldRole::Ttl => Some(FieldRole::Ttl),
            design::FieldRole::CreatedAt => Some(FieldRole::CreatedAt),
            design::FieldRole::UpdatedAt => Some(FieldRole::UpdatedAt),
            design::FieldRole::Chunk(position) => Some(FieldRole::Chunk(chunk(model, position))),
        },
        zero: match (field.role, model.design.zero_ttl) {
            (design::FieldRole::Ttl, design::ZeroTtl::Never) => Some(ZeroTtl::Never),
            (design::FieldRole::Ttl, design::ZeroTtl::Expired) => Some(ZeroTtl::Expired),
            _ => None,
        },
    }
}

fn part(part_type: KeyPartType) -> Option<PartType> {
    Some(match part_type {
        KeyPartType::Text => PartType::Text,
        KeyPartType::Integer { signed: true } => PartType::Signed,
        KeyPartType::Integer { signed: false } => PartType::Unsigned,
        KeyPartType::Float => PartType::Float,
        KeyPartType::Bytes => PartType::Bytes,
        KeyPartType::Choice(choices) => PartType::OneOf(names(choices.iter().copied())),
        KeyPartType::Time(TimeKind::Date) => PartType::Date,
        KeyPartType::Time(TimeKind::Time) => PartType::Time,
        KeyPartType::Time(TimeKind::Civil) => PartType::Civil,
        KeyPartType::Time(TimeKind::Instant) => PartType::Instant,
        KeyPartType::Uuid => PartType::Uuid,
        KeyPartType::Ulid => PartType::Ulid,
        KeyPartType::Unsupported => return None,
    })
}

fn chunk(model: &EntityModel, position: usize) -> Chunk {
    let design = model.design;
    let chunk = &design.chunks[position];
    let can_share_key = |keys| shared_key(&design.chunk_keys(position), &keys).is_some();
    let collides = |other: &&EntityDesign| {
        let mut kinds = other.item_kinds().filter(|kind| !matches!(kind, ItemKind::Marker(_)));
        kinds.any(|kind| can_share_key(other.item_keys(kind)))
    };
    let own = can_share_key(design.primary).then_some(design);
    Chunk {
        sort: template(design, &chunk.sort),
        versioned: chunk.versioned,
        shadows: shadowed(model).filter(collides).chain(own).map(|other| entity_name(model, other)).collect(),
        fields: chunk.document.map(|fields| fields.iter().map(|one| (one.name.into(), field(model, one))).collect()),
    }
}
