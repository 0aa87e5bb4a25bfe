//! The syntax inside `#[dynamo(..)]`, before it is given any meaning.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt as _;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, Lit, LitStr, Token};

use crate::errors::{Errors, nearest, suggestion};

/// `name`, `name = value` or `name(entries)`. The name may be a string.
pub struct Entry {
    pub name: Name,
    pub value: Value,
}

#[derive(Clone)]
pub enum Name {
    Word(Ident),
    Text(LitStr),
}

pub enum Value {
    None,
    Expr(Box<Expr>),
    List(Vec<Entry>),
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = if input.peek(LitStr) {
            Name::Text(input.parse()?)
        } else {
            Name::Word(input.call(Ident::parse_any).map_err(|_| input.error("expected the name of an attribute"))?)
        };
        let value = if input.parse::<Option<Token![=]>>()?.is_some() {
            Value::Expr(Box::new(ungrouped(input.parse()?)))
        } else if input.peek(syn::token::Paren) {
            let content;
            syn::parenthesized!(content in input);
            // `shadows(a::B)` holds paths, which are not entries.
            let paths = matches!(&name, Name::Word(word) if word == "shadows")
                .then(|| Punctuated::<Expr, Token![,]>::parse_terminated(&content));
            Value::List(match paths.transpose()? {
                Some(paths) => paths
                    .into_iter()
                    .map(|path| Self { name: name.clone(), value: Value::Expr(Box::new(ungrouped(path))) })
                    .collect(),
                None => Punctuated::<Self, Token![,]>::parse_terminated(&content)?.into_iter().collect(),
            })
        } else {
            Value::None
        };
        Ok(Self { name, value })
    }
}

/// `macro_rules!` wraps what it substitutes.
fn ungrouped(expr: Expr) -> Expr {
    if let Expr::Group(group) = expr { ungrouped(*group.expr) } else { expr }
}

impl Name {
    pub fn text(&self) -> String {
        match self {
            Self::Word(word) => word.unraw().to_string(),
            Self::Text(text) => text.value(),
        }
    }
}

impl ToTokens for Name {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Word(word) => word.to_tokens(tokens),
            Self::Text(text) => text.to_tokens(tokens),
        }
    }
}

impl Entry {
    pub fn text(&self, errors: &mut Errors) -> Option<LitStr> {
        self.expr()
            .and_then(text)
            .or_else(|| self.expected(errors, "a string", &format!("{} = \"…\"", self.name.text())))
    }

    /// A path, bare or in a string as serde takes it.
    pub fn path(&self, errors: &mut Errors) -> Option<syn::Path> {
        let path = self.expr().and_then(|expr| match expr {
            Expr::Path(path) if path.qself.is_none() => Some(path.path.clone()),
            expr => text(expr)?.parse().ok(),
        });
        let name = self.name.text();
        path.or_else(|| {
            self.expected(
                errors,
                "a name",
                &if name == "shadows" { "shadows(Other)".into() } else { format!("{name} = Name") },
            )
        })
    }

    pub fn list(self, errors: &mut Errors, example: &str) -> Option<Vec<Self>> {
        match self.value {
            Value::List(entries) => Some(entries),
            _ => self.expected(errors, "a list", example),
        }
    }

    pub fn flag(&self, errors: &mut Errors) {
        if !matches!(self.value, Value::None) {
            self.expected::<()>(errors, "no value", &self.name.text());
        }
    }

    pub fn expr(&self) -> Option<&Expr> {
        if let Value::Expr(expr) = &self.value { Some(expr) } else { None }
    }

    pub fn expected<T>(&self, errors: &mut Errors, what: &str, example: &str) -> Option<T> {
        let place = self.expr().map_or_else(|| self.name.to_token_stream(), ToTokens::to_token_stream);
        errors.fix(place, format_args!("`{}` takes {what}", self.name.text()), format_args!("write `{example}`"));
        None
    }
}

pub fn text(expr: &Expr) -> Option<LitStr> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = expr { Some(text.clone()) } else { None }
}

/// The entries of one place, by the names that it knows.
pub struct Entries(Vec<(&'static str, Entry)>);

impl Entries {
    /// Those of every `#[dynamo(..)]` among the attributes.
    pub fn of(attributes: &[Attribute], known: &[&'static str], place: &str, errors: &mut Errors) -> Self {
        let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("dynamo"));
        let mut entries = Vec::new();
        for list in lists {
            // What comes before a mistake is kept, so that less follows from it.
            let parsed = list.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    entries.push(input.parse()?);
                    if !input.is_empty() {
                        input.parse::<Token![,]>()?;
                    }
                }
                Ok(())
            });
            if let Err(error) = parsed {
                let help = "write `#[dynamo(name, name = value, name(..))]`, with a comma between entries";
                errors.fix(Ident::new("here", error.span()), error, help);
            }
        }
        Self::new(entries, known, place, errors)
    }

    /// A misspelt name is reported and then taken for the nearest, so that nothing follows from it.
    pub fn new(entries: Vec<Entry>, known: &[&'static str], place: &str, errors: &mut Errors) -> Self {
        let resolve = |entry: Entry| {
            let name = entry.name.text();
            if !known.contains(&name.as_str()) {
                errors.fix(
                    &entry.name,
                    format_args!("`{name}` is not an attribute of {place}"),
                    suggestion(&name, known, "attributes"),
                );
            }
            Some((nearest(&name, known.iter().copied())?, entry))
        };
        Self(entries.into_iter().filter_map(resolve).collect())
    }

    pub fn all(&mut self, name: &str) -> Vec<Entry> {
        self.0.extract_if(.., |(known, _)| *known == name).map(|(_, entry)| entry).collect()
    }

    pub fn one(&mut self, name: &str, errors: &mut Errors) -> Option<Entry> {
        let mut all = self.all(name).into_iter();
        let first = all.next();
        all.for_each(|again| errors.fix(&again.name, format_args!("`{name}` is given twice"), "keep one"));
        first
    }

    pub fn text(&mut self, name: &str, errors: &mut Errors) -> Option<LitStr> {
        self.one(name, errors)?.text(errors)
    }

    pub fn path(&mut self, name: &str, errors: &mut Errors) -> Option<syn::Path> {
        self.one(name, errors)?.path(errors)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| *known == name)
    }

    /// The runtime crate, which `crate = ..` renames.
    pub fn runtime(&mut self, errors: &mut Errors) -> TokenStream {
        self.path("crate", errors).map_or_else(|| quote!(::dynamo_entity), ToTokens::into_token_stream)
    }
}

/// The text of the doc comments among the attributes.
pub fn doc(attributes: &[Attribute]) -> String {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = docs.filter_map(|doc| text(&doc.meta.require_name_value().ok()?.value));
    lines.map(|line| line.value().trim().to_owned()).collect::<Vec<_>>().join("\n")
}
