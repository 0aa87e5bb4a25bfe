//! How a handle makes cursors, and which ones it accepts.

use chacha20poly1305::aead::{Aead as _, Payload};
use chacha20poly1305::{KeyInit as _, XChaCha20Poly1305};
use derive_where::derive_where;

use super::cursor::{CursorContent, END_OF_KEY, join_keys, split_keys};
use super::{Cursor, ItemRange, PageSpec, ReadSpec, StartKey};
use crate::Result;
use crate::design::{KeyAttribute, KeyRole, ScalarType};
use crate::value::number;

const NONCE_BYTES: usize = 24;
/// Sealed keys are padded to a multiple of this many bytes, so that a cursor's length tells little about them.
const PADDED_TO: usize = 64;

#[derive(Clone, Default)]
#[derive_where(Debug)]
pub(crate) enum CursorPolicy {
    /// Cursors are plain, so one may hold only the keys of an entity that was returned.
    #[default]
    OnlyResults,
    /// Cursors are plain, and may hold the keys of any item.
    AnyItem,
    /// The first cipher seals each cursor, and any of them may open one.
    #[derive_where(skip_inner)]
    Sealed(Vec<XChaCha20Poly1305>),
}

impl CursorPolicy {
    pub(crate) fn sealed(keys: impl Iterator<Item = [u8; 32]>) -> Self {
        Self::Sealed(keys.map(|key| XChaCha20Poly1305::new(&key.into())).collect())
    }

    /// Refuses a page whose cursor could not be made safely. That is decided before anything is read, so that a
    /// program finds out on its first page, and not on the first that is cut short.
    pub(crate) fn check_page(&self, read: &ReadSpec) -> Result<()> {
        match self {
            Self::OnlyResults if read.read_at_most.is_some() => bail!(
                InvalidRequest,
                "under `read_at_most`, the cursor of a page of {} can hold the key of an item that was not returned: \
                 send it to `table.with_cursor_keys([key])`, or to `table.with_plain_cursors()` if the caller may see \
                 the whole table",
                read.name
            ),
            Self::Sealed(ciphers) => sealing_cipher(ciphers).map(drop),
            _ => Ok(()),
        }
    }

    /// The cursor from which a read continues after these keys.
    pub(crate) fn cursor(&self, pages: &PageSpec, keys: StartKey) -> Result<Cursor> {
        let scope = scope_of(pages);
        Ok(Cursor(match self {
            Self::Sealed(ciphers) => CursorContent::Sealed(seal(sealing_cipher(ciphers)?, &keys, &scope)?),
            _ => CursorContent::Plain { scope: crc32fast::hash(&scope), keys },
        }))
    }

    /// The key that a read starts after, if the cursor came from that same read.
    pub(crate) fn start_key(&self, pages: &PageSpec, cursor: &Cursor) -> Result<StartKey> {
        let scope = scope_of(pages);
        let keys = match (self, &cursor.0) {
            (Self::Sealed(ciphers), CursorContent::Sealed(sealed)) => {
                ciphers.iter().find_map(|cipher| open(cipher, sealed, &scope))
            }
            (Self::Sealed(_), _) => bail!(InvalidCursor, "the cursor is plain, and this handle takes only sealed ones"),
            (_, CursorContent::Sealed(_)) => {
                bail!(InvalidCursor, "the cursor is sealed, and this handle has no keys: call `with_cursor_keys`")
            }
            (_, CursorContent::Plain { scope: checksum, keys }) => {
                (*checksum == crc32fast::hash(&scope)).then(|| keys.clone())
            }
        };
        keys.filter(|keys| is_start_key(pages, keys)).ok_or_else(|| {
            let or_key = if matches!(self, Self::Sealed(_)) { ", or none of this handle's keys sealed it" } else { "" };
            let why = "its entity, index, partition or direction differs";
            error!(InvalidCursor, "the cursor is not from this read of {}: {why}{or_key}", pages.entity)
        })
    }
}

fn sealing_cipher(ciphers: &[XChaCha20Poly1305]) -> Result<&XChaCha20Poly1305> {
    ciphers.first().ok_or_else(|| error!(InvalidRequest, "`with_cursor_keys` was given no key to seal a cursor with"))
}

fn seal(cipher: &XChaCha20Poly1305, keys: &StartKey, scope: &[u8]) -> Result<Vec<u8>> {
    let failed = || error!(Service, "a cursor could not be sealed");
    let mut nonce = [0; NONCE_BYTES];
    getrandom::fill(&mut nonce).map_err(|error| failed().with_source(error))?;
    let mut padded = join_keys(keys);
    padded.resize(padded.len().next_multiple_of(PADDED_TO), 0);
    let encrypted = cipher.encrypt(&nonce.into(), Payload { msg: &padded, aad: scope }).map_err(|_| failed())?;
    Ok([&nonce[..], &encrypted].concat())
}

fn open(cipher: &XChaCha20Poly1305, sealed: &[u8], scope: &[u8]) -> Option<StartKey> {
    let (nonce, encrypted) = sealed.split_first_chunk::<NONCE_BYTES>()?;
    let padded = cipher.decrypt(nonce.into(), Payload { msg: encrypted, aad: scope }).ok()?;
    split_keys(&padded[..memchr::memrchr(END_OF_KEY, &padded).map_or(0, |last| last + 1)])
}

/// What a cursor is tied to.
fn scope_of(pages: &PageSpec) -> Vec<u8> {
    let index = pages.index.map_or("", |index| index.name);
    let range = match &pages.range {
        ItemRange::Partition { partition, descending, .. } => {
            format!("{index}\n{}\n{}", u8::from(*descending), partition.join("\n"))
        }
        ItemRange::Scan(Some(segment)) => format!("{index}{}/{}", segment.number, segment.total),
        ItemRange::Scan(None) => index.to_owned(),
    };
    format!("{}\n{range}", pages.entity).into_bytes()
}

/// Whether the service takes these texts as the start key of this read.
fn is_start_key(pages: &PageSpec, keys: &StartKey) -> bool {
    let is_valid = |(key, text): (KeyAttribute, &String)| {
        let is_sort_key = pages.table.primary.sort == Some(key) || pages.schema().sort.contains(&key);
        is_key(text, key.kind, if is_sort_key { KeyRole::Sort } else { KeyRole::Partition })
    };
    keys.len() == pages.start_attributes().count() && pages.start_attributes().zip(keys).all(is_valid)
}

/// Whether the service takes this text as a key of this type.
fn is_key(text: &str, kind: ScalarType, role: KeyRole) -> bool {
    let is_hex =
        || text.len().is_multiple_of(2) && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    match kind {
        ScalarType::Text => (1..=role.limit()).contains(&text.len()),
        ScalarType::Number => number::normalized(text).is_some(),
        ScalarType::Binary => is_hex() && (1..=role.limit()).contains(&(text.len() / 2)),
    }
}
