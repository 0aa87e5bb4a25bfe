//! The cursor from which a paged read continues, and its text.

use std::fmt;
use std::str::FromStr;

use base64_simd::URL_SAFE_NO_PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::StartKey;
use crate::{Error, Result};

/// The first byte of a cursor tells its format.
const PLAIN: u8 = 1;
const SEALED: u8 = 2;
/// The byte that ends each key. UTF-8 never has it.
pub(super) const END_OF_KEY: u8 = 0xff;
/// The longest text that is parsed. It has room for four keys of the greatest size, in hexadecimal and then base 64.
const LONGEST: usize = 20_000;

/// The place after a page's last item. Pass it to `after` to read the next page.
///
/// The cursor's text is URL-safe, and holds nothing but the keys of that item. It is encrypted and authenticated only
/// if the handle has [keys for that](crate::Table::with_cursor_keys). A query takes its partition and its range from
/// its own arguments, so no cursor can lead it outside them.
///
/// ```
#[doc = example!(start)]
///
/// Batch::write((1..=3).map(|number| order(number).upsert())).send(&orders).await?;
/// let first = Order::query("ann").page(&orders, 2).await?;
/// let text = first.next.expect("one order is left").to_string();
///
/// let cursor: dynamo_entity::Cursor = text.parse()?;
/// let last = Order::query("ann").after(cursor).page(&orders, 2).await?;
/// assert_eq!((last.items[0].number, last.next), (3, None));
#[doc = example!(end)]
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cursor(pub(super) CursorContent);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum CursorContent {
    /// `scope` is a checksum of the entity, index, partition and direction.
    Plain { scope: u32, keys: StartKey },
    /// A nonce, and then the encrypted keys.
    Sealed(Vec<u8>),
}

pub(super) fn join_keys(keys: &StartKey) -> Vec<u8> {
    keys.iter().flat_map(|key| key.bytes().chain([END_OF_KEY])).collect()
}

pub(super) fn split_keys(bytes: &[u8]) -> Option<StartKey> {
    let keys = bytes.split_inclusive(|byte| *byte == END_OF_KEY);
    keys.map(|key| String::from_utf8(key.strip_suffix(&[END_OF_KEY])?.to_vec()).ok()).collect()
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = match &self.0 {
            CursorContent::Plain { scope, keys } => [&[PLAIN][..], &scope.to_be_bytes(), &join_keys(keys)].concat(),
            CursorContent::Sealed(sealed) => [&[SEALED][..], sealed].concat(),
        };
        bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
        f.write_str(&URL_SAFE_NO_PAD.encode_to_string(bytes))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let bytes = URL_SAFE_NO_PAD.decode_to_vec(Some(text).filter(|text| text.len() <= LONGEST)?).ok()?;
            let (checked, checksum) = bytes.split_last_chunk()?;
            let content = match checked.split_first()? {
                (&PLAIN, rest) => {
                    let (scope, keys) = rest.split_first_chunk()?;
                    CursorContent::Plain { scope: u32::from_be_bytes(*scope), keys: split_keys(keys)? }
                }
                (&SEALED, rest) => CursorContent::Sealed(rest.to_vec()),
                _ => return None,
            };
            (crc32fast::hash(checked) == u32::from_be_bytes(*checksum)).then_some(Self(content))
        };
        parse().ok_or_else(|| error!(InvalidCursor, "the cursor is cut short, edited, or not a cursor at all"))
    }
}

impl fmt::Debug for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cursor({self})")
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
