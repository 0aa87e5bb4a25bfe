//! From the attributes to the model.

use syn::ext::IdentExt as _;
use syn::spanned::Spanned as _;
use syn::{DeriveInput, Expr, Ident, LitStr, Pat};

use super::{Chunk, Entity, Home, Index, Keys, Role, Rule, Unique};
use crate::attr::{Entries, Entry, Name, Value};
use crate::errors::Errors;
use crate::fields::{Fields, spelling};
use crate::table::schema::{self, Schema};
use crate::template::Template;

const ATTRIBUTES: [&str; 8] = ["table", "pk", "sk", "index", "unique", "constant", "shadows", "crate"];
const ROLES: [(&str, Role); 5] = [
    ("key_only", Role::KeyOnly),
    ("version", Role::Version),
    ("ttl", Role::Ttl),
    ("created_at", Role::CreatedAt),
    ("updated_at", Role::UpdatedAt),
];

impl<'a> Entity<'a> {
    pub(super) fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let fields = Fields::of(input, "DynamoEntity", errors);
        // Where there are no fields to name, whatever else is wrong follows from that.
        let mut ignored = Errors::default();
        let errors = if fields.is_some() { errors } else { &mut ignored };
        let fields = fields.unwrap_or(Fields::none(&input.ident));

        let is_readable = errors.is_empty();
        let mut entries =
            Entries::of(&input.attrs, &[&ATTRIBUTES[..], &schema::ATTRIBUTES].concat(), "an entity", errors);
        if !entries.has("pk") && (errors.is_empty() || !is_readable) {
            let example = fields.all.first().map_or("id", |field| &field.name);
            let help =
                format!("add `#[dynamo(pk = \"{}#<{example}>\")]`", input.ident.unraw().to_string().to_uppercase());
            errors.fix(&input.ident, "an entity needs a template for its partition key", help);
        }
        let (partition, sort) = templates(&mut entries, &fields, errors);
        let primary = Keys { partition: partition.unwrap_or_else(|| Template::blank(input.ident.span())), sort };
        let indexes: Vec<_> =
            entries.all("index").into_iter().filter_map(|entry| index(entry, &primary, &fields, errors)).collect();
        let mut entity = Self {
            input,
            runtime: entries.runtime(errors),
            home: home(&mut entries, &primary, &indexes, errors),
            uniques: entries.all("unique").into_iter().filter_map(|entry| unique(entry, &fields, errors)).collect(),
            constants: listed(&mut entries, "constant", "constant(Name = \"value\")", errors, |entry, errors| {
                Some((entry.name.clone(), entry.text(errors)?))
            }),
            shadows: listed(&mut entries, "shadows", "shadows(Other)", errors, Entry::path),
            roles: Vec::new(),
            chunks: Vec::new(),
            parts: Vec::new(),
            part_types: Vec::new(),
            fields,
            primary,
            indexes,
        };
        entity.roles = (0..entity.fields.all.len()).map(|field| entity.parse_role(field, errors)).collect();
        entity.gather_parts();
        entity
    }

    fn gather_parts(&mut self) {
        let mut spellings = Vec::new();
        for (position, field) in self.fields.all.iter().enumerate() {
            let part = self.has_text(position).then(|| {
                let spelled = spelling(&field.ty);
                spellings.iter().position(|earlier| *earlier == spelled).unwrap_or_else(|| {
                    spellings.push(spelled);
                    self.part_types.push(field.ty.clone());
                    spellings.len() - 1
                })
            });
            self.parts.push(part);
        }
    }

    fn parse_role(&mut self, field: usize, errors: &mut Errors) -> Option<(Role, Name)> {
        let known = [&ROLES.map(|(name, _)| name)[..], &["chunk", "unversioned"]].concat();
        let mut entries = Entries::of(
            &self.fields.all[field].syntax.attrs,
            &known,
            "a field (keys and indexes go on the struct)",
            errors,
        );
        let mut roles: Vec<_> =
            ROLES.iter().filter_map(|(name, role)| Some((*role, entries.one(name, errors)?))).collect();
        for (_, entry) in &roles {
            entry.flag(errors);
        }
        let unversioned = entries.one("unversioned", errors);
        match (entries.one("chunk", errors), &unversioned) {
            (Some(entry), _) => {
                let (source, is_value) = chunk(&entry, errors)?;
                let sort = Template::parse(source, &self.fields, errors);
                roles.insert(0, (Role::Chunk(self.chunks.len()), entry));
                self.chunks.push(Chunk { field, sort, is_value, is_versioned: unversioned.is_none() });
            }
            (None, Some(entry)) => errors.fix(
                &entry.name,
                "only a chunk can be `unversioned`",
                "add `chunk = \"…\"`, or drop `unversioned`",
            ),
            (None, None) => {}
        }
        let mut roles = roles.into_iter().map(|(role, entry)| (role, entry.name));
        let first = roles.next()?;
        roles.for_each(|(_, second)| {
            errors.fix(
                &second,
                format_args!("a field cannot be both `{}` and `{}`", first.1.text(), second.text()),
                "keep one",
            );
        });
        Some(first)
    }
}

fn templates(entries: &mut Entries, fields: &Fields<'_>, errors: &mut Errors) -> (Option<Template>, Option<Template>) {
    let mut template = |name| {
        let entry = entries.one(name, errors)?;
        Some(
            entry
                .text(errors)
                .map_or_else(|| Template::blank(entry.name.span()), |source| Template::parse(source, fields, errors)),
        )
    };
    (template("pk"), template("sk"))
}

fn home(entries: &mut Entries, primary: &Keys, indexes: &[Index], errors: &mut Errors) -> Home {
    if let Some(table) = entries.path("table", errors) {
        for entry in schema::ATTRIBUTES.iter().flat_map(|name| entries.all(name)) {
            let help = format!(
                "move it to the enum `{}`",
                table.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
            );
            errors.fix(
                &entry.name,
                format_args!("`{}` belongs to the table, which all its entities share", entry.name.text()),
                help,
            );
        }
        return Home::Table(table);
    }
    let mut schema = Schema::parse(entries, primary.sort.is_some(), errors);
    for index in indexes {
        schema.imply(&index.on, index.keys.sort.is_some());
    }
    schema.validate(errors);
    Home::Own(schema)
}

fn listed<T>(
    entries: &mut Entries,
    name: &str,
    example: &str,
    errors: &mut Errors,
    parse: impl Fn(&Entry, &mut Errors) -> Option<T>,
) -> Vec<T> {
    let all: Vec<_> = entries.all(name).into_iter().filter_map(|entry| entry.list(errors, example)).flatten().collect();
    all.iter().filter_map(|entry| parse(entry, errors)).collect()
}

/// The name that `index(..)` and `unique(..)` start with, and the entries after it.
fn accessor(entry: Entry, example: &str, known: &[&'static str], errors: &mut Errors) -> Option<(Ident, Entries)> {
    let word = entry.name.clone();
    let mut list = entry.list(errors, example)?;
    let accessor = match list.first() {
        Some(Entry { name: Name::Word(name), value: Value::None })
            if syn::parse2::<Ident>(quote::quote!(#name)).is_ok() =>
        {
            name.clone()
        }
        _ => {
            errors.fix(
                &word,
                format_args!("`{}` starts with the name of the function to generate", word.text()),
                format_args!("write `{example}`"),
            );
            return None;
        }
    };
    Some((accessor, Entries::new(list.split_off(1), known, &format!("`{}`", word.text()), errors)))
}

fn index(entry: Entry, primary: &Keys, fields: &Fields<'_>, errors: &mut Errors) -> Option<Index> {
    let example = "index(by_status, on = \"gsi1\", pk = \"…\", sk = \"…\")";
    let (accessor, mut entries) = accessor(entry, example, &["on", "pk", "sk", "when", "returns"], errors)?;
    let (partition, sort) = templates(&mut entries, fields, errors);
    Some(Index {
        on: entries.text("on", errors).unwrap_or_else(|| LitStr::new(&accessor.unraw().to_string(), accessor.span())),
        inherits_partition: partition.is_none(),
        keys: Keys { partition: partition.unwrap_or_else(|| primary.partition.clone()), sort },
        rule: entries.one("when", errors).and_then(|entry| rule(&entry, fields, errors)),
        returns: entries.path("returns", errors),
        accessor,
    })
}

fn rule(entry: &Entry, fields: &Fields<'_>, errors: &mut Errors) -> Option<Rule> {
    let example = "when = |status| *status == Status::Open";
    let Some(Expr::Closure(closure)) = entry.expr() else {
        return entry.expected(errors, "a closure whose parameters name fields", example);
    };
    let field = |pattern: &Pat| match if let Pat::Type(typed) = pattern { &*typed.pat } else { pattern } {
        Pat::Ident(name) => fields.find(&name.ident.unraw().to_string(), name, errors),
        other => {
            errors.fix(
                other,
                "each parameter of `when` is the name of a field, so that an update knows what the rule reads",
                format_args!("write `{example}`"),
            );
            None
        }
    };
    let named: Vec<_> = closure.inputs.iter().map(field).collect();
    Some(Rule { closure: closure.clone(), fields: named.into_iter().collect::<Option<_>>()? })
}

fn unique(entry: Entry, fields: &Fields<'_>, errors: &mut Errors) -> Option<Unique> {
    let example = "unique(by_email, key = \"EMAIL#<email:lower>\")";
    let (accessor, mut entries) = accessor(entry, example, &["key"], errors)?;
    if !entries.has("key") {
        errors.fix(
            &accessor,
            "a unique value needs a template for its marker's key",
            format_args!("write `{example}`"),
        );
    }
    Some(Unique { key: Template::parse(entries.text("key", errors)?, fields, errors), accessor })
}

/// The template, and whether the chunk is a `value`.
fn chunk(entry: &Entry, errors: &mut Errors) -> Option<(LitStr, bool)> {
    let parsed = match &entry.value {
        Value::Expr(expr) => crate::attr::text(expr).map(|source| (source, false)),
        Value::List(list) if list.iter().all(|listed| matches!(listed.value, Value::None)) => match &list[..] {
            [Entry { name: Name::Text(source), .. }] => Some((source.clone(), false)),
            [Entry { name: Name::Text(source), .. }, word] if word.name.text() == "value" => {
                Some((source.clone(), true))
            }
            _ => None,
        },
        _ => None,
    };
    parsed.or_else(|| {
        entry.expected(errors, "the template of its sort key", "chunk = \"…\"` for a document, or `chunk(\"…\", value)")
    })
}
