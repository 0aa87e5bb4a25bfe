//! Parses a key into its parts.

use std::borrow::Cow;

use super::{escape, render, time};
use crate::design::{KeyPartType, Pattern, Slot, SlotEncoding, SlotFormat, Template};

/// The most parts of one template. The derive refuses more.
const MAX_PARTS: usize = 12;

/// Gives the string that an item stores for the field at a position. A `:plain` part may contain the literal that
/// follows it, and then only the stored string shows where the part ends.
pub(crate) type StoredText<'a> = &'a dyn Fn(usize) -> Option<&'a str>;

pub(crate) const NO_STORED_TEXT: StoredText<'static> = &|_| None;

/// The encoded text of each part, if the key is one that the template can write.
pub(crate) fn split<'k>(template: &Template, key: &'k str, stored: StoredText<'_>) -> Option<[&'k str; MAX_PARTS]> {
    split_with(template, key, &|slot, rest| stored_length(slot, rest, stored))
}

/// The first field whose part could end in more than one place in this key, since no stored text shows where it does.
pub(crate) fn unsettled_field(template: &Template, key: &str, stored: StoredText<'_>) -> Option<usize> {
    template.slots.iter().find(|slot| slot.is_ambiguous())?;
    let can_be_longer = |(slot, part): &(&Slot, &str)| {
        let least = |other: &Slot, rest: &str| {
            if other.field == slot.field { part.len() + 1 } else { stored_length(other, rest, stored) }
        };
        slot.is_ambiguous() && stored(slot.field) != Some(part) && split_with(template, key, &least).is_some()
    };
    template.slots.iter().zip(split(template, key, stored)?).find(can_be_longer).map(|(slot, _)| slot.field)
}

/// The length of a part's stored text, if `rest` starts with that text.
fn stored_length(slot: &Slot, rest: &str, stored: StoredText<'_>) -> usize {
    stored(slot.field).filter(|text| starts_with_part(rest, text, slot)).map_or(0, str::len)
}

/// Splits a key so that each ambiguous part is as short as it can be, but has at least the length that `least` gives
/// for it and for the key from there on.
fn split_with<'k>(
    template: &Template,
    key: &'k str,
    least: &dyn Fn(&Slot, &str) -> usize,
) -> Option<[&'k str; MAX_PARTS]> {
    let mut rest = after_literal(key, template.prefix)?;
    let mut parts = [""; MAX_PARTS];
    // Where the rest does not fit, the latest ambiguous part is tried again with more text. As with the stars of a
    // glob, no earlier one ever needs that. This holds its position, the key from there on, and its last length.
    let mut retry: Option<(usize, &str, usize)> = None;
    let mut at = 0;
    loop {
        let length = match template.slots.get(at) {
            None if rest.is_empty() => return Some(parts),
            None => None,
            Some(slot) if slot.is_ambiguous() => {
                let least = match retry {
                    Some((retried, _, tried)) if retried == at => tried + 1,
                    _ => least(slot, rest),
                };
                let found = memchr::memmem::find(rest.as_bytes().get(least..)?, slot.suffix.as_bytes())?;
                retry = Some((at, rest, least + found));
                Some(least + found)
            }
            Some(slot) => part_length(slot, rest, at + 1 == template.slots.len()),
        };
        let step = length.and_then(|length| {
            let (part, after) = rest.split_at_checked(length)?;
            Some((part, after_literal(after, template.slots[at].suffix)?))
        });
        if let Some((part, after)) = step {
            *parts.get_mut(at)? = part;
            (at, rest) = (at + 1, after);
        } else {
            (at, rest, _) = retry?;
        }
    }
}

/// The canonical text of one field in a key, as far as its slot has kept it.
pub(crate) fn part_of<'k>(template: &Template, key: &'k str, field: usize, stored: StoredText) -> Option<Cow<'k, str>> {
    let position = template.slots.iter().position(|slot| slot.field == field)?;
    Some(decode_slot(&template.slots[position], split(template, key, stored)?[position]))
}

/// The text after a literal. Most literals are empty or one separator, and those two cases avoid `memcmp`, which is
/// very slow on the dangling pointer of an empty string.
#[inline]
fn after_literal<'k>(text: &'k str, literal: &str) -> Option<&'k str> {
    match literal.as_bytes() {
        [] => Some(text),
        [separator] => text.strip_prefix(char::from(*separator)),
        _ => text.strip_prefix(literal),
    }
}

fn starts_with_part(rest: &str, part: &str, slot: &Slot) -> bool {
    rest.strip_prefix(part).is_some_and(|after| after_literal(after, slot.suffix).is_some())
}

/// The length of the part that `rest` starts with.
pub(super) fn part_length(slot: &Slot, rest: &str, is_last: bool) -> Option<usize> {
    let bytes = rest.as_bytes();
    let sign = |signed: bool| usize::from(signed && bytes.first() == Some(&b'-'));
    match slot.encoding {
        SlotEncoding::Text { lower, separator } => {
            let length = separator.map_or(Some(bytes.len()), |separator| memchr::memchr(separator, bytes))?;
            // The escape of `@` starts with an `A`, so capitals are looked for in the text itself.
            (!lower || !decode_slot(slot, &rest[..length]).bytes().any(|byte| byte.is_ascii_uppercase()))
                .then_some(length)
        }
        SlotEncoding::Decimal { signed } => {
            let sign = sign(signed);
            let digits = bytes[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (digits > 0 && (bytes[sign] != b'0' || sign + digits == 1)).then_some(sign + digits)
        }
        SlotEncoding::Padded { signed, width } => {
            let sign = sign(signed);
            bytes.get(sign..sign + width)?.iter().all(u8::is_ascii_digit).then_some(sign + width)
        }
        SlotEncoding::Fixed(pattern) => {
            fits(pattern, bytes.get(..pattern.sample.len())?).then_some(pattern.sample.len())
        }
        SlotEncoding::Choice(names) => {
            let ends_here = |name: &str| !is_last || name.len() + slot.suffix.len() == rest.len();
            names.iter().find(|name| ends_here(name) && starts_with_part(rest, name, slot)).map(|name| name.len())
        }
    }
}

fn fits(Pattern { sample, alphabet }: Pattern, text: &[u8]) -> bool {
    // The loop has no early exit, so that the compiler vectorizes it.
    let agree = |(byte, sample): (&u8, u8)| (*byte == sample) | (alphabet.has(*byte) & alphabet.has(sample));
    text.iter().zip(sample.bytes()).map(agree).fold(true, |all, agrees| all & agrees)
}

/// The canonical text of an encoded part, as far as the slot has kept it.
pub(crate) fn decode_slot<'k>(slot: &Slot, part: &'k str) -> Cow<'k, str> {
    match (slot.encoding, slot.part_type, slot.format) {
        (SlotEncoding::Text { separator: Some(separator), .. }, ..) => escape::unescape(part, separator),
        (SlotEncoding::Padded { .. }, ..) => match part.strip_prefix('-') {
            Some(digits) => format!("-{}", render::complement(&format!("9{digits}")).trim_start_matches('0')).into(),
            None => Some(part.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or("0").into(),
        },
        (_, KeyPartType::Time(kind), SlotFormat::Millis | SlotFormat::Seconds) => {
            time::canonical(part, kind).map_or(part.into(), Cow::Owned)
        }
        _ => part.into(),
    }
}
