//! Where a paged read goes on.

use std::fmt;
use std::str::FromStr;

use base64_simd::URL_SAFE_NO_PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::error;
use crate::{Error, Result};

const FORMAT: u8 = 1;
/// Four keys in hexadecimal, in base 64, with room to spare.
const LONGEST: usize = 20_000;

/// The place after a page's last item. Pass it to `after` to read the next page.
///
/// Its text is URL-safe, and shows nothing but keys of that item. It is not secret and not signed: a
/// query takes its partition and range from itself, so no cursor can lead it outside them.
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
pub struct Cursor {
    /// A checksum of the entity, index, partition and direction.
    pub(super) scope: u32,
    pub(super) keys: Vec<String>,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = vec![FORMAT];
        bytes.extend(self.scope.to_be_bytes());
        for key in &self.keys {
            // UTF-8 never has this byte.
            bytes.extend(key.bytes().chain([0xff]));
        }
        bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
        f.write_str(&URL_SAFE_NO_PAD.encode_to_string(bytes))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let bytes = URL_SAFE_NO_PAD.decode_to_vec(Some(text).filter(|text| text.len() <= LONGEST)?).ok()?;
            let (content, checksum) = bytes.split_last_chunk()?;
            let (scope, keys) = content.strip_prefix(&[FORMAT])?.split_first_chunk()?;
            let keys = keys
                .split_inclusive(|byte| *byte == 0xff)
                .map(|key| String::from_utf8(key.strip_suffix(&[0xff])?.to_vec()).ok());
            let cursor = Self { scope: u32::from_be_bytes(*scope), keys: keys.collect::<Option<_>>()? };
            (crc32fast::hash(content) == u32::from_be_bytes(*checksum)).then_some(cursor)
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
