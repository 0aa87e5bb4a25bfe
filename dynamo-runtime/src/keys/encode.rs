//! From values to a key.

use std::borrow::Cow;

use super::{Decimal, escape, time};
use crate::Result;
use crate::design::{Encoding, EntityDesign, KeyType, Shape, Side, Slot, Template};
use crate::error::error;

/// Appends the canonical text of the field at a position, and tells whether it has a value.
pub(crate) type Parts<'a> = &'a dyn Fn(usize, &mut String) -> bool;

/// A value that its slot has no room for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overflow {
    /// It is less than all that fit.
    Below,
    /// It is greater than all that fit.
    Above,
}

impl Overflow {
    pub(super) fn of(text: &str) -> Self {
        if text.starts_with('-') { Self::Below } else { Self::Above }
    }
}

/// The key for these values, or `None` if one of them is missing.
pub(crate) fn render(
    design: &EntityDesign,
    template: &Template,
    kind: KeyType,
    side: Side,
    parts: Parts<'_>,
) -> Result<Option<String>> {
    let mut key = String::with_capacity(template.source.len() + 48);
    let is_complete = render_into(&mut key, design, template, parts)?;
    is_complete.then(|| check(design, template, kind, side, &key).map(|()| key)).transpose()
}

/// Appends the key with no check of its size, and tells whether every value was there.
pub(crate) fn render_into(
    key: &mut String,
    design: &EntityDesign,
    template: &Template,
    parts: Parts<'_>,
) -> Result<bool> {
    key.push_str(template.prefix);
    for slot in template.slots {
        let start = key.len();
        if !parts(slot.field, key) {
            return Ok(false);
        }
        if let Cow::Owned(encoded) = encode_slot(design, slot, &key[start..])? {
            key.replace_range(start.., &encoded);
        }
        key.push_str(slot.suffix);
    }
    Ok(true)
}

/// Encodes a canonical text. The result is borrowed only where it is that text, whole.
pub(crate) fn encode_slot<'t>(design: &EntityDesign, slot: &Slot, text: &'t str) -> Result<Cow<'t, str>> {
    try_encode(slot, text).map_err(|_| {
        let room = match slot.encoding {
            Encoding::Padded { width, .. } => format!("{width} digits"),
            _ => "the years 0000 to 9999".to_owned(),
        };
        let field = design.fields[slot.field].name;
        error!(InvalidKey, "`{field}` of {} is {text}, and its place in the key holds {room}", design.name)
    })
}

pub(super) fn try_encode<'t>(slot: &Slot, text: &'t str) -> Result<Cow<'t, str>, Overflow> {
    let overflow = Overflow::of(text);
    Ok(match slot.encoding {
        Encoding::Text { lower, separator } => match (lowered(text, lower), separator) {
            (text, None) => text,
            (Cow::Borrowed(text), Some(separator)) => escape::escape(text, separator),
            (Cow::Owned(text), Some(separator)) => escape::escape(&text, separator).into_owned().into(),
        },
        Encoding::Padded { width, .. } => pad(text, width).ok_or(overflow)?.into(),
        Encoding::Fixed(_) if time::is_out_of_range(text) => return Err(overflow),
        Encoding::Fixed(pattern) if text.len() > pattern.sample.len() => {
            let zone = if text.ends_with('Z') { "Z" } else { "" };
            [&text[..pattern.sample.len() - zone.len()], zone].concat().into()
        }
        Encoding::Fixed(_) | Encoding::Decimal { .. } | Encoding::Choice(_) => text.into(),
    })
}

/// Character by character, since `str::to_lowercase` treats a final sigma by its neighbours, and a
/// prefix must lower as the whole text does.
pub(super) fn lowered(text: &str, lower: bool) -> Cow<'_, str> {
    if lower && text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        text.chars().flat_map(char::to_lowercase).collect()
    } else {
        text.into()
    }
}

fn pad(decimal: &str, width: usize) -> Option<String> {
    let Some(magnitude) = decimal.strip_prefix('-') else {
        return (decimal.len() <= width).then(|| format!("{decimal:0>width$}"));
    };
    // With one more digit, the complement starts with 9 exactly where 10^width + n is not negative.
    let wider = width + 1;
    let complement = (magnitude.len() <= wider).then(|| complement(&format!("{magnitude:0>wider$}")))?;
    Some(format!("-{}", complement.strip_prefix('9')?))
}

/// Ten's complement: `10^len - digits`.
pub(super) fn complement(digits: &str) -> String {
    let last = digits.rfind(|digit| digit != '0').unwrap_or(0);
    let flip = |(at, digit): (usize, u8)| match at.cmp(&last) {
        std::cmp::Ordering::Less => b'9' - (digit - b'0'),
        std::cmp::Ordering::Equal if digit != b'0' => b'9' - (digit - b'1'),
        _ => b'0',
    };
    digits.bytes().enumerate().map(flip).map(char::from).collect()
}

pub(super) fn check(design: &EntityDesign, template: &Template, kind: KeyType, side: Side, key: &str) -> Result<()> {
    let bytes = if kind == KeyType::Binary { key.len() / 2 } else { key.len() };
    let problem = match kind {
        KeyType::Number => Decimal::check(key).err().map(|why| format!("is invalid ({why})")),
        _ if bytes == 0 => Some("would be empty, which DynamoDB refuses".to_owned()),
        _ if bytes > side.limit() => Some(format!("would be {bytes} bytes, and the limit is {}", side.limit())),
        _ => None,
    };
    let Some(problem) = problem else {
        return Ok(());
    };
    let unbounded = template.slots.iter().filter(|slot| kind != KeyType::Text || slot.shape == Shape::Text);
    let fields: Vec<_> = unbounded.map(|slot| format!("`{}`", design.fields[slot.field].name)).collect();
    let (side, source, fields) = (side.name(), template.source, fields.join(" and "));
    Err(error!(InvalidKey, "the {side} \"{source}\" of {} {problem}: check {fields}", design.name))
}
