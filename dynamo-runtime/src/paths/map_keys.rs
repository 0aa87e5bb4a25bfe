//! The other names under which a map may hold the entry of one key.
//!
//! A path can name an entry only by its exact text, but a key's type may read several texts as one key. Sending the
//! likely ones as aliases costs no request on an item that this design wrote, where fetching the whole map would.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::mapping::{AnyCodec as _, FieldCodec};
use crate::value::inspect::map_key;
use crate::value::read_map_key;

/// The texts that read as the key that is written as `name`: in another letter case, without hyphens, or as an alias of
/// a variant.
pub(crate) fn other_spellings<K: Serialize + DeserializeOwned + 'static>(name: &str) -> Vec<String> {
    let layouts = [name.to_owned(), name.replace('-', "")];
    let cases = layouts.iter().flat_map(|layout| [layout.to_uppercase(), layout.to_lowercase()]);
    let is_same_key = |other: &String| {
        let rewritten = || read_map_key::<K>(other).and_then(|key| map_key(&key));
        other != name && !other.is_empty() && rewritten().is_ok_and(|rewritten| rewritten == name)
    };
    let mut spellings: Vec<_> = match FieldCodec::<K>::SERDE.variants() {
        Some(variants) => variants.iter().map(|variant| (*variant).to_owned()).filter(is_same_key).collect(),
        None => cases.filter(is_same_key).collect(),
    };
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}
