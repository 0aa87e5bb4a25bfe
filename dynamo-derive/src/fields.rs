//! A struct's fields, with serde's attributes read as serde reads them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use serde_derive_internals::{Ctxt, Derive, ast, attr};
use syn::ext::IdentExt as _;
use syn::spanned::Spanned as _;
use syn::{DeriveInput, Ident};

use crate::errors::{Errors, nearest, suggestion};
use crate::types::{replace_self, type_argument, type_name};

pub struct Fields<'a> {
    pub owner: &'a Ident,
    /// The fields that serde both writes and reads.
    pub all: Vec<Field<'a>>,
    pub skipped: Vec<&'a syn::Field>,
    /// Whether the struct is read through `serde(from)` or `serde(try_from)`.
    pub is_converted: bool,
}

pub struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub ident: &'a Ident,
    pub name: String,
    /// The type, with `Self` replaced by the struct's name, since generated code uses it in other types.
    pub ty: TokenStream,
    /// The type as messages and snapshots show it.
    pub type_name: String,
    pub attribute: String,
    pub is_flattened: bool,
    /// Whether it has a `serde(with)`, `serialize_with` or `deserialize_with`.
    pub is_custom: bool,
    aliases: Vec<String>,
    is_set_helper: bool,
    /// A variant of the runtime's `SerdeDefault`, if serde has a default for the field.
    default_kind: Option<TokenStream>,
    /// An expression of type `Codec`.
    pub codec: TokenStream,
}

/// The struct or enum as serde sees it. Mistakes in its attributes are serde's to report.
pub fn serde_container(input: &DeriveInput) -> Option<ast::Container<'_>> {
    let context = Ctxt::new();
    let container =
        ast::Container::from_ast(&context, input, Derive::Deserialize, &Ident::new("__private", Span::call_site()));
    drop(context.check());
    container
}

pub fn is_read_by_conversion(serde: &attr::Container) -> bool {
    serde.type_from().is_some() || serde.type_try_from().is_some()
}

/// The fields of the input, which must be a struct with named fields. `derive` is the macro's name, for messages.
pub fn named_fields<'a>(input: &'a DeriveInput, derive: &str, errors: &mut Errors) -> Option<Vec<&'a syn::Field>> {
    let ident = &input.ident;
    match &input.data {
        syn::Data::Struct(data) if !matches!(data.fields, syn::Fields::Unnamed(_)) => {
            return Some(data.fields.iter().collect());
        }
        syn::Data::Enum(_) if derive == "DynamoEntity" => {
            let message = "`DynamoEntity` needs a struct with named fields, which become the item's attributes";
            let help = "derive it on a struct; for an enum of the entities in a table, derive `DynamoTable`";
            errors.add(ident, message, help);
        }
        _ => {
            let help = format!("write `struct {ident} {{ name: Type }}`");
            errors.add(ident, format!("`{derive}` needs a struct with named fields"), help);
        }
    }
    None
}

/// Reports an input that is generic, and returns `None` for it.
pub fn reject_generics(input: &DeriveInput, derive: &str, errors: &mut Errors) -> Option<()> {
    if input.generics.params.is_empty() {
        return Some(());
    }
    let message = format!("`{derive}` cannot be generic: its design is checked once, for concrete types");
    errors.add(&input.generics, message, "write a separate struct for each use, with concrete, owned types");
    None
}

impl<'a> Fields<'a> {
    /// Returns `None` if the input is not a struct with named fields.
    pub fn of(input: &'a DeriveInput, derive: &str, errors: &mut Errors) -> Option<Self> {
        named_fields(input, derive, errors)?;
        let container = serde_container(input)?;
        let ast::Container { attrs, data: ast::Data::Struct(_, declared), .. } = &container else { return None };
        if attrs.transparent() || attrs.type_into().is_some() || attrs.remote().is_some() {
            let message = "with `serde(transparent)`, `serde(into)` or `serde(remote)`, the stored attributes are \
                           not these fields";
            errors.add(&input.ident, message, format!("derive `{derive}` on the struct that is stored"));
        }
        let mut fields = Self { is_converted: is_read_by_conversion(attrs), ..Self::empty(&input.ident) };
        for serde in declared {
            match &serde.original.ident {
                Some(ident) if !serde.attrs.skip_serializing() && !serde.attrs.skip_deserializing() => {
                    fields.push(Field::new(ident, serde, &container, errors), errors);
                }
                _ => fields.skipped.push(serde.original),
            }
        }
        Some(fields)
    }

    fn push(&mut self, field: Field<'a>, errors: &mut Errors) {
        let Field { name, attribute, .. } = &field;
        let clash = self.all.iter().find(|other| other.attribute == *attribute && !other.is_flattened);
        if let Some(Field { name: other, .. }) = clash
            && !field.is_flattened
        {
            let message = format!("`{other}` and `{name}` are both stored as `{attribute}`, so one would be lost");
            errors.add(field.ident, message, "give one of them another name, with `#[serde(rename = \"…\")]`");
        }
        self.all.push(field);
    }

    pub fn empty(owner: &'a Ident) -> Self {
        Self { owner, all: Vec::new(), skipped: Vec::new(), is_converted: false }
    }

    /// Finds the field that a template or a closure names. A misspelt name is reported, then treated as the nearest.
    pub fn find(&self, name: &str, place: impl ToTokens, errors: &mut Errors) -> Option<usize> {
        let owner = self.owner;
        let position = |name: &str| self.all.iter().position(|field| field.name == name);
        if let Some(found) = position(name) {
            return Some(found);
        }
        if self.skipped.iter().flat_map(|field| &field.ident).any(|ident| ident.unraw() == name) {
            let message =
                format!("serde skips `{name}`, so it would not be read back and the next write would change the key");
            let help = "take `#[serde(skip)]` off it; to store it in the keys alone, mark it `#[dynamo(key_only)]`";
            errors.add(place, message, help);
        } else if name.is_empty() {
            errors.add(place, "a part names no field", "write `<field>`; for the characters themselves write `<<>>`");
        } else if let Some((outer, _)) = name.split_once('.')
            && position(outer).is_some()
        {
            let message = format!("`{name}` is inside the field `{outer}`, which can be written without the key");
            errors.add(place, message, format!("make the value a field of `{owner}` itself"));
        } else {
            let names: Vec<_> = self.all.iter().map(|field| field.name.as_str()).collect();
            let renamed = self.all.iter().position(|field| field.attribute == name);
            let help = match renamed {
                Some(field) => format!("use its name in Rust, `{}`", names[field]),
                None => suggestion(name, &names, "fields"),
            };
            errors.add(place, format!("`{owner}` has no field `{name}`"), help);
            return renamed.or_else(|| position(nearest(name, &names)?));
        }
        None
    }
}

impl<'a> Field<'a> {
    fn new(ident: &'a Ident, field: &ast::Field<'a>, container: &ast::Container<'_>, errors: &mut Errors) -> Self {
        let ast::Field { original: syntax, attrs: serde, .. } = field;
        let owner = &container.ident;
        let attribute = serde.name().serialize_name().value.clone();
        let mut aliases: Vec<_> = serde.aliases().iter().map(|alias| alias.value.clone()).collect();
        let ty = replace_self(&syntax.ty, owner);
        if attribute.is_empty() {
            errors.add(ident, "DynamoDB refuses an attribute with an empty name", "rename the field to something else");
        } else if !aliases.contains(&attribute) {
            let message = format!(
                "`{ident}` is written as `{attribute}` and read under another name, so it would not be read back"
            );
            let help = format!("add `#[serde(alias = \"{attribute}\")]`, or use one `rename` for both");
            errors.add(ident, message, help);
        }
        aliases.retain(|alias| *alias != attribute);
        let write = serde.serialize_with();
        let read = serde.deserialize_with();
        let is_custom = write.is_some() || read.is_some();
        let codec = if is_custom {
            let write = write.map_or(quote!(_d::serde::Serialize::serialize), |path| replace_self(path, owner));
            let read = read.map_or(quote!(_d::serde::Deserialize::deserialize), |path| replace_self(path, owner));
            quote!(_d::FieldCodec::<#ty>::with(|__value, __writer| #write(__value, __writer), |__value| #read(__value)))
        } else {
            quote_spanned!(syntax.ty.span()=> _d::FieldCodec::<#ty>::SERDE)
        };
        let (default_kind, default) = match (serde.default(), container.attrs.default()) {
            (attr::Default::Path(path), _) => Some((quote!(Function), quote!(#path()))),
            (attr::Default::Default, _) => Some((quote!(Default), quote!(_d::Default::default()))),
            (_, attr::Default::Path(path)) => Some((quote!(Default), quote!(#path().#ident))),
            (_, attr::Default::Default) => Some((quote!(Default), quote!(<#owner as _d::Default>::default().#ident))),
            (attr::Default::None, attr::Default::None) => None,
        }
        .unzip();
        let default = default.map(|value| replace_self(&quote!(.or(|| #value)), owner));
        let is_helper = |segment: &syn::PathSegment| {
            ["string_set", "number_set", "binary_set"].iter().any(|name| segment.ident == name)
        };
        Self {
            syntax,
            ident,
            name: ident.unraw().to_string(),
            type_name: type_name(&ty),
            ty,
            is_flattened: serde.flatten(),
            is_custom,
            aliases,
            is_set_helper: write.is_some_and(|path| path.path.segments.iter().any(is_helper)),
            default_kind,
            codec: quote!(#codec #default),
            attribute,
        }
    }

    /// The type without its `Option`, where that is written out.
    pub fn inner_type(&self, owner: &Ident) -> TokenStream {
        replace_self(type_argument(&self.syntax.ty, "Option").unwrap_or(&self.syntax.ty), owner)
    }

    /// Whether serde writes and reads the field just as it does the field's type.
    pub fn is_plain(&self) -> bool {
        !self.is_custom && self.default_kind.is_none()
    }

    /// The call that gives the field's codec the `PartialEq` of its type, if it has one. It is left out for the usual
    /// scalars, which are equal where their attributes are, because each probe of a type costs compile time.
    pub fn equality(&self) -> Option<TokenStream> {
        const SCALARS: [&str; 12] =
            ["String", "bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];
        let name =
            self.type_name.strip_prefix("Option<").and_then(|name| name.strip_suffix('>')).unwrap_or(&self.type_name);
        let ty = &self.ty;
        (self.is_custom || !SCALARS.contains(&name)).then(|| quote!(.comparing(_d::Probe::<#ty>::EQUALITY)))
    }

    /// Emits the runtime's `Field`. `role` is a variant of `FieldRole`, and `part` an expression of type `KeyPartCodec`.
    pub fn expand(&self, role: Option<&TokenStream>, part: Option<&TokenStream>) -> TokenStream {
        let Self { name, ty, type_name, attribute, aliases, .. } = self;
        let base = part.map_or_else(
            || quote!(_d::field(#name, #type_name, _d::Probe::<#ty>::ENCODING, _d::Probe::<#ty>::OPTIONAL)),
            |part| quote!(_d::part(#name, #type_name, #part)),
        );
        let form = if self.is_set_helper { quote!(CustomSet) } else { quote!(Custom) };
        let overrides = [
            (attribute != name).then(|| quote!(attribute: #attribute)),
            (!aliases.is_empty()).then(|| quote!(aliases: &[#(#aliases),*])),
            self.is_custom.then(|| quote!(encoding: _d::AttributeEncoding::#form)),
            role.map(|role| quote!(role: _d::FieldRole::#role)),
            self.default_kind.as_ref().map(|default_kind| quote!(default: _d::SerdeDefault::#default_kind)),
        ];
        let overrides: Vec<_> = overrides.into_iter().flatten().collect();
        if overrides.is_empty() { base } else { quote!(_d::Field { #(#overrides,)* ..#base }) }
    }
}
