//! Key templates: `ORDER#<date>#<number:06>`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, LitStr};

use crate::errors::{Errors, nearest, suggestion};
use crate::fields::Fields;

/// The runtime's parser has room for this many.
pub const MOST_PARTS: usize = 12;
/// The digits of `u128::MAX`.
const WIDEST: usize = 39;
const FORMATS: [&str; 4] = ["lower", "plain", "ms", "s"];

#[derive(Clone)]
pub struct Template {
    pub source: LitStr,
    prefix: String,
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
pub struct Slot {
    /// `None` for a name that was reported. It still takes an argument, so that calls stay right.
    pub field: Option<usize>,
    pub name: Ident,
    pub format: Format,
    suffix: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Natural,
    Lower,
    Plain,
    Padded(usize),
    Millis,
    Seconds,
}

impl Template {
    /// Stands in for one that is missing or was reported.
    pub fn blank(span: Span) -> Self {
        Self { source: LitStr::new("", span), prefix: String::new(), slots: Vec::new() }
    }

    pub fn parse(source: LitStr, fields: &Fields<'_>, errors: &mut Errors) -> Self {
        let (text, mut template) = (source.value(), Self { source, ..Self::blank(Span::call_site()) });
        if text.is_empty() {
            errors.fix(
                &template.source,
                "the template is empty, and DynamoDB refuses an empty key",
                "write a literal, a `<field>`, or both",
            );
        } else if text.chars().any(char::is_control) {
            errors.fix(
                &template.source,
                "the template has a control character, which escaped text could be taken for",
                "use punctuation, such as `#`",
            );
        }
        for field in fields.all.iter().filter(|field| text.contains(&format!("{{{}}}", field.name))) {
            errors.fix(
                &template.source,
                format_args!("`{{{}}}` would be stored as it is spelled, so all items would share it", field.name),
                format_args!("a part is written `<{}>`", field.name),
            );
        }
        let mut rest = text.as_str();
        while let Some(first) = rest.chars().next() {
            rest = &rest[first.len_utf8()..];
            if matches!(first, '<' | '>') && rest.starts_with(first) {
                rest = &rest[1..];
            } else if first == '>' {
                errors.fix(
                    &template.source,
                    "this `>` closes no part",
                    "a part is `<field>`; for the character itself write `>>`",
                );
            } else if first == '<' {
                let end = rest.find(|char: char| {
                    !char.is_alphanumeric() && !"_:#".contains(char) || char == '#' && !rest.starts_with("r#")
                });
                let end = rest.find(['<', '>']).filter(|at| rest[*at..].starts_with('>')).or(end).unwrap_or(rest.len());
                if !rest[end..].starts_with('>') {
                    let help = format!("write `<{}>`; for the character itself write `<<`", &rest[..end]);
                    errors.fix(&template.source, "a `<` opens a part that no `>` closes", help);
                }
                template.push(&rest[..end], fields, errors);
                rest = rest[end..].strip_prefix('>').unwrap_or(&rest[end..]);
                continue;
            }
            template.slots.last_mut().map_or(&mut template.prefix, |slot| &mut slot.suffix).push(first);
        }
        if template.slots.len() > MOST_PARTS {
            errors.fix(
                &template.source,
                format_args!("a template has at most {MOST_PARTS} parts"),
                "keep only the fields that identify or order items",
            );
        }
        template
    }

    fn push(&mut self, part: &str, fields: &Fields<'_>, errors: &mut Errors) {
        let (name, format) = part.split_once(':').map_or((part, None), |(name, format)| (name, Some(format)));
        let field = fields.find(name.trim().trim_start_matches("r#"), &self.source, errors);
        if field.is_some() && self.slots.iter().any(|slot| slot.field == field) {
            errors.fix(
                &self.source,
                format_args!("`{name}` is twice in one template"),
                "keep one: the second adds nothing to the key",
            );
            return;
        }
        let name =
            field.map_or_else(|| format_ident!("_part{}", self.slots.len()), |field| fields.all[field].ident.clone());
        let format = format.map_or(Format::Natural, |format| self.format(format, errors));
        self.slots.push(Slot { field, name, format, suffix: String::new() });
    }

    fn format(&self, text: &str, errors: &mut Errors) -> Format {
        let word = match (text.parse::<usize>(), text.starts_with('0')) {
            (Ok(width @ 1..=WIDEST), true) => return Format::Padded(width),
            (Ok(width @ 1..=WIDEST), false) => {
                errors.fix(
                    &self.source,
                    format_args!("`:{text}` is not a format"),
                    format_args!("a width starts with a zero: `:0{width}`"),
                );
                return Format::Padded(width);
            }
            (Ok(_), _) => {
                errors.fix(
                    &self.source,
                    format_args!("no integer fits the width `:{text}`"),
                    format_args!("give 1 to {WIDEST} digits, such as `:010`"),
                );
                return Format::Padded(WIDEST);
            }
            (Err(_), _) => nearest(text, FORMATS),
        };
        if word != Some(text) {
            let help = suggestion(text, &FORMATS, "formats, beside a width such as `010`,");
            errors.fix(&self.source, format_args!("`:{text}` is not a format"), help);
        }
        match word {
            Some("lower") => Format::Lower,
            Some("plain") => Format::Plain,
            Some("ms") => Format::Millis,
            Some("s") => Format::Seconds,
            _ => Format::Natural,
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().filter_map(|slot| slot.field)
    }

    pub fn has(&self, field: usize) -> bool {
        self.fields().any(|part| part == field)
    }

    /// The field that is the whole key, if there is one.
    pub fn lone(&self) -> Option<usize> {
        match &self.slots[..] {
            [slot] if self.prefix.is_empty() && slot.suffix.is_empty() => slot.field,
            _ => None,
        }
    }

    /// The constant, where `__fields` is that of the entity's fields.
    pub fn expand(&self) -> TokenStream {
        let Self { source, prefix, slots } = self;
        let slots = slots.iter().filter_map(|Slot { field, format, suffix, .. }| {
            let format = match format {
                Format::Natural => quote!(Natural),
                Format::Lower => quote!(Lower),
                Format::Plain => quote!(Plain),
                Format::Padded(width) => quote!(Padded(#width)),
                Format::Millis => quote!(Millis),
                Format::Seconds => quote!(Seconds),
            };
            field.map(|field| quote!(_d::slot(__fields, #field, _d::#format, #suffix)))
        });
        quote!(_d::Template { source: #source, prefix: #prefix, slots: &[#(#slots),*] })
    }
}
