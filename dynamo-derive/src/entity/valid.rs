//! The mistakes in an entity that its syntax alone shows.

use quote::ToTokens;
use syn::ext::IdentExt as _;

use super::{Entity, Home, Role};
use crate::errors::Errors;
use crate::template::Template;

/// The functions that every entity has.
const TAKEN: [&str; 14] = [
    "get",
    "update",
    "delete",
    "check",
    "query",
    "scan",
    "create",
    "replace",
    "upsert",
    "save_changes",
    "to_item",
    "from_item",
    "to_items",
    "from_items",
];

/// What a field is named for.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    PrimaryKey,
    IndexKey,
    Rule,
    Unique,
}

impl Entity<'_> {
    pub(super) fn validate(&self, errors: &mut Errors) {
        (0..self.fields.all.len()).for_each(|field| self.validate_field(field, errors));
        self.validate_names(errors);
        for attribute in self
            .fields
            .skipped
            .iter()
            .flat_map(|field| &field.attrs)
            .filter(|attribute| attribute.path().is_ident("dynamo"))
        {
            errors.fix(
                attribute,
                "serde skips this field, so it would never be stored or read back",
                "take `#[serde(skip)]` off it, or drop this attribute",
            );
        }
        for chunk in &self.chunks {
            if let Some(field) = chunk.sort.fields().find(|field| !self.primary.has(*field)) {
                let message = format!(
                    "`{}` is not in the primary key, so `get` could not find this chunk",
                    self.fields.all[field].name
                );
                errors.fix(
                    &chunk.sort.source,
                    message,
                    "use only the parts of the entity's `pk` and `sk`; for a list of items, make them an entity",
                );
            }
        }
        let is_literal = |key: &&Template| key.slots.is_empty() && !key.source.value().is_empty();
        for key in self.uniques.iter().map(|unique| &unique.key).filter(is_literal) {
            errors.fix(
                &key.source,
                format_args!("this key has no part, so only one `{}` could ever be stored", self.input.ident),
                "add the field that must be unique, as in \"EMAIL#<email>\"",
            );
        }
        if let (Home::Own(_), Some(other)) = (&self.home, self.shadows.first()) {
            errors.fix(
                other,
                "an entity that is its own table has no other to shadow",
                "add `table = …`, or drop `shadows`",
            );
        } else if let Some(own) =
            self.shadows.iter().find(|other| other.is_ident(&self.input.ident) || other.is_ident("Self"))
        {
            errors.fix(own, "an entity cannot shadow itself", "name the entity whose keys this one takes over");
        }
    }

    fn validate_field(&self, position: usize, errors: &mut Errors) {
        let (field, role) = (&self.fields.all[position], self.role(position));
        let name = &field.name;
        if let Some((role, word)) = &self.roles[position] {
            let is_repeated =
                !matches!(role, Role::KeyOnly) && (0..position).any(|earlier| self.role(earlier) == Some(*role));
            if is_repeated {
                errors.fix(word, format_args!("an entity has one `{}` field", word.text()), "keep one");
            } else if field.is_flattened {
                errors.fix(
                    word,
                    format_args!("a flattened field has no attribute of its own, so it cannot be `{}`", word.text()),
                    "drop `#[serde(flatten)]`",
                );
            } else if matches!(role, Role::Chunk(chunk) if !self.chunks[*chunk].is_value) && field.is_custom {
                errors.fix(
                    word,
                    "with `serde(with)`, the attributes of this chunk are not the document's fields",
                    "write `chunk(\"…\", value)`",
                );
            }
        }
        let word = self.roles[position].as_ref().map(|(_, word)| word.text()).unwrap_or_default();
        let problem = |usage: Use| match role {
            _ if field.is_flattened => Some((
                format!("`{name}` is flattened, so it is not one value"),
                "make the value a field of the entity itself",
            )),
            Some(Role::Chunk(_)) => Some((
                format!("`{name}` is a chunk, which can be written without the keys that depend on it"),
                "move the value out of the chunk",
            )),
            Some(role) if (role.is_managed() || role == Role::Ttl) && usage == Use::PrimaryKey => Some((
                format!(
                    "`{name}` is marked `{word}`, so the crate writes it, but a primary key is the caller's and never changes"
                ),
                "put it in an index instead, or drop the marker and set the field yourself",
            )),
            Some(role) if role.is_managed() && usage != Use::IndexKey => Some((
                format!("`{name}` is marked `{word}`, so it has no value until the write is sent"),
                "use a field that you set yourself",
            )),
            _ => None,
        };
        if let Some((place, (message, help))) =
            self.uses(position).find_map(|(usage, place)| Some((place, problem(usage)?)))
        {
            errors.fix(place, message, help);
        }
    }

    /// Each place that names a field.
    fn uses(&self, field: usize) -> impl Iterator<Item = (Use, &dyn ToTokens)> {
        let primary = self.primary.templates().map(|template| (Use::PrimaryKey, template));
        let indexes =
            self.indexes.iter().flat_map(|index| index.keys.templates()).map(|template| (Use::IndexKey, template));
        let templates = primary.chain(indexes).chain(self.uniques.iter().map(|unique| (Use::Unique, &unique.key)));
        let rules = self
            .indexes
            .iter()
            .filter_map(|index| index.rule.as_ref())
            .filter(move |rule| rule.fields.contains(&field));
        (templates.filter(move |(_, template)| template.has(field)))
            .map(|(usage, template)| (usage, &template.source as &dyn ToTokens))
            .chain(rules.map(|rule| (Use::Rule, &rule.closure as &dyn ToTokens)))
    }

    fn validate_names(&self, errors: &mut Errors) {
        for accessor in self.accessors().filter(|accessor| !self.is_free(accessor)) {
            errors.fix(
                accessor,
                format_args!("`{}` already has a function `{accessor}`", self.input.ident),
                "choose another name, such as `by_…`",
            );
        }
        for (position, index) in self.indexes.iter().enumerate().filter(|(_, index)| self.is_free(&index.accessor)) {
            if let Some(first) = self.indexes[..position].iter().find(|earlier| earlier.on.value() == index.on.value())
            {
                let message = format!(
                    "`{}` is on \"{}\" too, and an item has one key in an index, so one would overwrite the other",
                    first.accessor,
                    first.on.value()
                );
                errors.fix(&index.on, message, "put this one on another index");
            }
        }
        for (position, (name, _)) in self.constants.iter().enumerate() {
            if name.text().is_empty()
                || self.constants[..position].iter().any(|(earlier, _)| earlier.text() == name.text())
            {
                errors.fix(name, "each constant needs a name of its own", "rename it, or drop it");
            }
        }
    }

    /// Whether no earlier function has this accessor's name.
    pub(super) fn is_free(&self, accessor: &syn::Ident) -> bool {
        let name = accessor.unraw().to_string();
        !TAKEN.contains(&name.as_str())
            && self.chunks.iter().all(|chunk| format!("get_{}", self.fields.all[chunk.field].name) != name)
            && self
                .accessors()
                .take_while(|earlier| !std::ptr::eq(*earlier, accessor))
                .all(|earlier| earlier.unraw() != name)
    }

    fn accessors(&self) -> impl Iterator<Item = &syn::Ident> {
        self.indexes.iter().map(|index| &index.accessor).chain(self.uniques.iter().map(|unique| &unique.accessor))
    }
}
