//! Renders a key from a template and the values of its parts.

use std::borrow::Cow;

use super::{PartSource, escape, time};
use crate::design::{EntityDesign, KeyAttribute, KeyPartType, KeyRole, ScalarType, Slot, SlotEncoding, Template};
use crate::value::number;
use crate::{Error, Result};

/// A value that its slot has no room for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overflow {
    /// The value is less than every value that fits.
    Below,
    /// The value is greater than every value that fits.
    Above,
}

impl Overflow {
    pub(super) fn of(text: &str) -> Self {
        if text.starts_with('-') { Self::Below } else { Self::Above }
    }
}

/// How an entity writes one key attribute.
#[derive(Clone, Copy)]
pub(crate) struct KeyFormat<'a> {
    pub design: &'a EntityDesign,
    pub template: &'a Template,
    pub attribute: KeyAttribute,
    /// The role whose size limit applies.
    pub role: KeyRole,
}

impl KeyFormat<'_> {
    /// The key for these values, or `None` if one of them is missing.
    pub(crate) fn render(self, parts: PartSource<'_>) -> Result<Option<String>> {
        let mut key = String::with_capacity(self.template.source.len() + 48);
        let is_complete = self.render_into(&mut key, parts)?;
        is_complete.then(|| self.check(&key).map(|()| key)).transpose()
    }

    /// Appends the key without checking its size, and tells whether every part had a value.
    pub(crate) fn render_into(self, key: &mut String, parts: PartSource<'_>) -> Result<bool> {
        key.push_str(self.template.prefix);
        for slot in self.template.slots {
            let start = key.len();
            if !parts(slot.field, key) {
                return Ok(false);
            }
            encode_in_place(key, start, slot).map_err(|_| overflow_error(self.design, slot, &key[start..]))?;
            if !slot.suffix.is_empty() {
                key.push_str(slot.suffix);
            }
        }
        Ok(true)
    }

    /// Refuses a key that DynamoDB would refuse. The error names the fields that can be the cause.
    pub(super) fn check(self, key: &str) -> Result<()> {
        let Self { design, template: Template { source, slots, .. }, attribute: KeyAttribute { kind, .. }, role } =
            self;
        let bytes = if kind == ScalarType::Binary { key.len() / 2 } else { key.len() };
        let problem = match kind {
            ScalarType::Number => number::check(key).err().map(|why| format!("is invalid ({why})")),
            _ if bytes == 0 => Some("would be empty, which DynamoDB refuses".to_owned()),
            _ if bytes > role.limit() => Some(format!("would be {bytes} bytes, and the limit is {}", role.limit())),
            _ => None,
        };
        let Some(problem) = problem else { return Ok(()) };
        let unbounded = slots.iter().filter(|slot| kind != ScalarType::Text || slot.part_type == KeyPartType::Text);
        let fields: Vec<_> = unbounded.map(|slot| format!("`{}`", design.fields[slot.field].name)).collect();
        let fields = fields.join(" and ");
        Err(error!(InvalidKey, "the {} \"{source}\" of {} {problem}: check {fields}", role.name(), design.name))
    }
}

/// The text that a slot holds for a value's canonical text.
pub(crate) fn encode_slot(design: &EntityDesign, slot: &Slot, text: &str) -> Result<String> {
    try_encode(slot, text).map_err(|_| overflow_error(design, slot, text))
}

pub(super) fn try_encode(slot: &Slot, text: &str) -> Result<String, Overflow> {
    let mut part = text.to_owned();
    encode_in_place(&mut part, 0, slot).map(|()| part)
}

/// Encodes the canonical text at the end of a key, from `start` on. On an overflow the text is left unchanged.
///
/// The text may also be an attribute as it is stored, so it need not have the canonical shape.
#[inline]
fn encode_in_place(key: &mut String, start: usize, slot: &Slot) -> Result<(), Overflow> {
    const ZEROS: &str = "000000000000000000000000000000000000000";
    let text = &key[start..];
    let overflow = Overflow::of(&key[start..]);
    match slot.encoding {
        SlotEncoding::Text { lower, separator } => {
            if let Cow::Owned(lowered) = lowered(text, lower) {
                key.replace_range(start.., &lowered);
            }
            if let Some(Cow::Owned(escaped)) = separator.map(|separator| escape::escape(&key[start..], separator)) {
                key.replace_range(start.., &escaped);
            }
        }
        SlotEncoding::Padded { width, .. } if text.starts_with('-') => {
            key.replace_range(start + 1.., &negative_digits(&text[1..], width).ok_or(overflow)?);
        }
        SlotEncoding::Padded { width, .. } => {
            let zeros = width.checked_sub(text.len()).and_then(|count| ZEROS.get(..count));
            key.insert_str(start, zeros.ok_or(overflow)?);
        }
        SlotEncoding::Fixed(_) if !text.is_ascii() || time::is_out_of_range(text) => return Err(overflow),
        SlotEncoding::Fixed(pattern) if text.len() > pattern.sample.len() => {
            let zone = usize::from(text.ends_with('Z'));
            key.replace_range(start + pattern.sample.len() - zone..key.len() - zone, "");
        }
        SlotEncoding::Fixed(_) | SlotEncoding::Decimal { .. } | SlotEncoding::Choice(_) => {}
    }
    Ok(())
}

#[cold]
fn overflow_error(design: &EntityDesign, slot: &Slot, text: &str) -> Error {
    let room = match slot.encoding {
        SlotEncoding::Padded { width, .. } => format!("{width} digits"),
        _ => "the years 0000 to 9999".to_owned(),
    };
    let (field, entity) = (design.fields[slot.field].name, design.name);
    let error = |value| error!(InvalidKey, "`{field}` of {entity} {value}, and its place in the key holds {room}");
    error(format!("is {text}")).with_attachment(WithoutValue(error("is out of range".to_owned())))
}

/// The same error, for a value that may be a stored one and so must not be printed.
struct WithoutValue(Error);

pub(crate) fn without_value(error: Error) -> Error {
    error.attachment().map(|WithoutValue(other)| other.clone()).unwrap_or(error)
}

/// Lowers each character by itself. `str::to_lowercase` treats a final sigma by its neighbours, so with it a prefix
/// would not lower to a prefix of the lowered text.
pub(super) fn lowered(text: &str, lower: bool) -> Cow<'_, str> {
    if lower && text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        text.chars().flat_map(char::to_lowercase).collect()
    } else {
        text.into()
    }
}

/// The digits of `10^width - magnitude`.
fn negative_digits(magnitude: &str, width: usize) -> Option<String> {
    // With one more digit, the complement starts with 9 exactly where the magnitude fits the width.
    let wider = width + 1;
    let fits = magnitude.len() <= wider && magnitude.bytes().all(|digit| digit.is_ascii_digit());
    let complement = fits.then(|| complement(&format!("{magnitude:0>wider$}")))?;
    Some(complement.strip_prefix('9')?.to_owned())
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
