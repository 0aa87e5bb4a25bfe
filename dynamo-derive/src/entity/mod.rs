//! `#[derive(DynamoEntity)]`: `parse` models the input, `valid` rejects what the syntax alone shows to be
//! wrong, and `design`, `requests` and `queries` emit. What takes types to tell is left to the runtime's
//! const functions, which `checks` calls.

mod checks;
mod design;
mod parse;
mod queries;
mod requests;
mod valid;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Ident, LitStr};

use crate::attr::Name;
use crate::errors::Errors;
use crate::fields::{self, Fields};
use crate::table::schema::Schema;
use crate::template::Template;

struct Entity<'a> {
    input: &'a DeriveInput,
    runtime: TokenStream,
    home: Home,
    fields: Fields<'a>,
    /// For each field, with the word that gave it.
    roles: Vec<Option<(Role, Name)>>,
    primary: Keys,
    indexes: Vec<Index>,
    chunks: Vec<Chunk>,
    uniques: Vec<Unique>,
    constants: Vec<(Name, LitStr)>,
    shadows: Vec<syn::Path>,
    /// For each field whose canonical text the runtime needs, the position of its type in `part_types`.
    parts: Vec<Option<usize>>,
    /// The types of those fields, each once.
    part_types: Vec<TokenStream>,
}

enum Home {
    Table(syn::Path),
    Own(Schema),
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    KeyOnly,
    Chunk(usize),
    Version,
    Ttl,
    CreatedAt,
    UpdatedAt,
}

struct Keys {
    partition: Template,
    sort: Option<Template>,
}

struct Index {
    accessor: Ident,
    on: LitStr,
    keys: Keys,
    inherits_partition: bool,
    rule: Option<Rule>,
    returns: Option<syn::Path>,
}

struct Rule {
    closure: syn::ExprClosure,
    fields: Vec<usize>,
}

struct Chunk {
    field: usize,
    sort: Template,
    is_value: bool,
    is_versioned: bool,
}

struct Unique {
    accessor: Ident,
    key: Template,
}

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> Option<TokenStream> {
    fields::is_concrete(input, "DynamoEntity", errors).then_some(())?;
    // No serde derive takes a union either, so what is emitted for it would fail too.
    if matches!(input.data, syn::Data::Union(_)) {
        return fields::named(input, "DynamoEntity", errors).and(None);
    }
    let entity = Entity::parse(input, errors);
    entity.validate(errors);
    // An entity with mistakes is still emitted, so that its uses report nothing more.
    let (design, checks) = (entity.expand_design(errors.is_empty()), errors.is_empty().then(|| entity.expand_checks()));
    let (owner, requests, (accessors, queries)) = (&input.ident, entity.expand_requests(), entity.expand_queries());
    Some(crate::scoped(&entity.runtime, &quote!(#design #checks #queries impl #owner { #requests #accessors })))
}

impl Role {
    fn is_managed(self) -> bool {
        matches!(self, Self::Version | Self::CreatedAt | Self::UpdatedAt)
    }
}

impl Keys {
    fn templates(&self) -> impl Iterator<Item = &Template> {
        std::iter::once(&self.partition).chain(&self.sort)
    }

    fn has(&self, field: usize) -> bool {
        self.templates().any(|template| template.has(field))
    }
}

impl Entity<'_> {
    fn role(&self, field: usize) -> Option<Role> {
        self.roles[field].as_ref().map(|(role, _)| *role)
    }

    /// The keys of the table, then of each index.
    fn accesses(&self) -> impl Iterator<Item = &Keys> {
        std::iter::once(&self.primary).chain(self.indexes.iter().map(|index| &index.keys))
    }

    /// Whether the runtime needs the field's canonical text.
    fn has_text(&self, field: usize) -> bool {
        self.accesses().any(|keys| keys.has(field))
            || self.uniques.iter().any(|unique| unique.key.has(field))
            || self.role(field).is_some_and(|role| role.is_managed() || role == Role::Ttl)
    }

    /// An expression for the `PartCodec` of such a field.
    fn part(&self, field: usize) -> Option<TokenStream> {
        self.parts[field].map(syn::Index::from).map(|position| quote!(__PARTS.#position))
    }

    /// The same for an argument, which is the field's type without its `Option`.
    fn argument_part(&self, position: usize) -> Option<TokenStream> {
        match fields::argument_of(&self.fields.all[position].syntax.ty, "Option") {
            Some(inner) => Some(quote!(_d::Probe::<#inner>::PART)),
            None => self.part(position),
        }
    }

    /// Whether the field's attribute could be a key attribute of these keys.
    fn may_be_key(&self, keys: &Keys, field: usize) -> bool {
        self.role(field) != Some(Role::KeyOnly) && keys.templates().any(|template| template.lone() == Some(field))
    }

    fn table(&self) -> TokenStream {
        match &self.home {
            Home::Table(table) => quote!(#table),
            Home::Own(_) => quote::ToTokens::to_token_stream(&self.input.ident),
        }
    }
}
