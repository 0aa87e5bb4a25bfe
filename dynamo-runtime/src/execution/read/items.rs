//! Reads items by their exact keys, in as few requests as possible.

use std::borrow::Cow;
use std::collections::HashMap;

use futures_util::stream::{self, StreamExt as _, TryStreamExt as _};

use super::Paginator;
use super::responses::{ItemId, Responses};
use crate::Result;
use crate::design::limits;
use crate::execution::TableHandle;
use crate::keys::PrimaryKey;
use crate::plan::{CallBody, KeyRead, KeyReadMethod, PageSpec, Parameters};
use crate::transport::Response;

/// One page of small heads can lack tens of thousands of chunks, and each batch that is in flight takes a connection.
const BATCHES_AT_ONCE: usize = 8;

/// Returns the item for each key of the read, where it has one.
pub(crate) async fn read_items(responses: &mut Responses<'_>, read: &KeyRead<'_>) -> Result<Vec<Option<ItemId>>> {
    let handle = responses.table;
    let pages = match read.method() {
        KeyReadMethod::GetItem(key) => {
            let get = read.parameters(handle.get_parameters(key));
            let mut items = responses.keep(handle.read(read.entity, CallBody::Single(get), None).await?);
            items.resize(1, None);
            return Ok(items);
        }
        KeyReadMethod::Query(spec) => Box::pin(query_all(handle, *spec)).await?,
        KeyReadMethod::BatchGetItem => Box::pin(batch_get_all(handle, read)).await?,
    };
    // The service returns the items in its own order, so they are matched to their keys.
    let items: Vec<_> = pages.into_iter().flat_map(|page| responses.keep(page)).flatten().collect();
    let by_key = responses.by_key(&items)?;
    Ok(read.keys.iter().map(|key| by_key.get(&key.borrowed()).copied()).collect())
}

async fn query_all(handle: &TableHandle, spec: PageSpec) -> Result<Vec<Response>> {
    let mut paginator = Paginator::new(spec, None);
    let mut pages = Vec::new();
    while let Some(page) = paginator.next_page(handle, None).await? {
        pages.push(page);
    }
    Ok(pages)
}

async fn batch_get_all(handle: &TableHandle, read: &KeyRead<'_>) -> Result<Vec<Response>> {
    // The service refuses a batch that has a key twice.
    let mut keys: Vec<&PrimaryKey> = read.keys.iter().map(|key| &**key).collect();
    keys.sort_unstable();
    keys.dedup();
    let batches: Vec<_> =
        keys.chunks(limits::BATCH_GETS).map(|batch| batch_get(handle, read, batch.to_vec())).collect();
    stream::iter(batches).buffer_unordered(BATCHES_AT_ONCE).try_concat().await
}

/// Sends one batch, and then the keys that the service left unprocessed, until none are left.
///
/// The service leaves keys unprocessed when it is short of capacity, so it is likely to throttle their request whole.
/// They are therefore sent as bulk work, which waits for capacity, even if the caller asked for a single entity.
async fn batch_get(handle: &TableHandle, read: &KeyRead<'_>, mut left: Vec<&PrimaryKey>) -> Result<Vec<Response>> {
    let mut responses = Vec::new();
    let mut backoff = handle.backoff();
    let mut handle = Cow::Borrowed(handle);
    loop {
        let asked = left.len();
        let keys = left.iter().map(|key| key.attributes(handle.design.primary).collect()).collect();
        let body = CallBody::BatchGet { shared: read.parameters(Parameters::on(&handle.name)), keys };
        let response = handle.read(read.entity, body, None).await?;
        let unprocessed = handle.unprocessed_keys(&response)?;
        left.retain(|key| unprocessed.contains(&key.borrowed()));
        responses.push(response);
        if left.is_empty() {
            return Ok(responses);
        } else if !backoff.wait_after(left.len() < asked, handle.pace.as_deref()).await {
            bail!(Throttled, "the table `{}` kept leaving {} keys of a batch unread", handle.name, left.len());
        } else if handle.pace.is_none() {
            handle = Cow::Owned(handle.for_bulk_work());
        }
    }
}

/// Reads items at one moment, in a transaction. Each key comes with its table, and may come twice.
pub(crate) async fn read_atomically(
    responses: &mut Responses<'_>,
    keys: &[(&TableHandle, &PrimaryKey)],
    entity: &'static str,
) -> Result<Vec<Option<ItemId>>> {
    let mut positions = HashMap::new();
    let mut gets = Vec::new();
    for (table, key) in keys {
        positions.entry((&table.name, key)).or_insert_with(|| {
            gets.push(table.get_parameters(key));
            gets.len() - 1
        });
    }
    let asked = gets.len();
    if asked == 0 {
        return Ok(Vec::new());
    } else if asked > limits::TRANSACTION_ITEMS {
        bail!(TooLarge, "a transaction reads at most {} items, chunks included", limits::TRANSACTION_ITEMS);
    }
    let items = responses.keep(responses.table.read(entity, CallBody::TransactGet(gets), None).await?);
    if items.len() != asked {
        bail!(InvalidResponse, "a transaction of {asked} reads has {} answers", items.len());
    }
    Ok(keys.iter().map(|(table, key)| items[positions[&(&table.name, key)]]).collect())
}
