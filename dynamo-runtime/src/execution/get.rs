//! Reading entities by key: one, or many at once.

use super::chunks::take_row;
use super::items::Reading;
use super::rows::{Row, Spot, Store};
use super::{Handle, Table};
use crate::Result;
use crate::codec::wire::Value;
use crate::codec::{Found, Member, Scratch};
use crate::design::OWNER;
use crate::error::error;
use crate::keys::{Cover, PrimaryKey};
use crate::requests::{By, Get, Lookup, View};

impl<T: Send + 'static, Of> Get<T, Of> {
    /// Reads it, or `None` where there is none or it has expired.
    pub async fn send<D>(self, table: &Table<D>) -> Result<Option<T>>
    where
        Of: Member<D>,
    {
        let (lookup, handle) = (self.lookup?, &table.handle);
        if let Some(coalescer) = &handle.coalescer {
            return coalescer.get(handle, lookup, self.decode).await;
        }
        let mut store = Store::default();
        let row = handle.get(&mut store, &[lookup]).await?.pop().flatten();
        store.decode_get(row.as_ref(), &mut Scratch::default(), self.decode)
    }
}

impl Store {
    pub(super) fn decode_get<T>(
        &self,
        row: Option<&Row>,
        scratch: &mut Scratch,
        decode: fn(Found<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        row.map_or(Ok(None), |row| self.decode(row, scratch, decode))
    }
}

impl Lookup {
    /// The keys of its items: the first one's, then those of the chunks.
    pub(super) fn keys<'a>(&'a self, chunks: &'a [(usize, PrimaryKey)]) -> impl Iterator<Item = &'a PrimaryKey> {
        std::iter::once(&self.key).chain(chunks.iter().map(|(_, key)| key))
    }

    /// Takes its items, in the order of [`keys`](Self::keys).
    pub(super) fn take_row(&self, spots: &mut impl Iterator<Item = Option<Spot>>) -> Option<Row> {
        match self.by {
            By::Head => take_row(self.view, spots),
            By::Chunk(_) | By::Marker(_) => {
                let spot = spots.next().flatten()?;
                let mut row = Row::new(View::head(self.view.model), spot);
                if let By::Chunk(chunk) = self.by {
                    row.chunks[chunk] = Some(spot);
                }
                Some(row)
            }
        }
    }
}

impl Handle {
    /// A row for each look-up that finds an entity which has not expired.
    pub(super) async fn get(&self, store: &mut Store, lookups: &[Lookup]) -> Result<Vec<Option<Row>>> {
        let mut rows = self.get_stored(store, lookups).await?;
        if lookups.iter().any(|lookup| matches!(lookup.by, By::Marker(_))) {
            Box::pin(self.follow_markers(store, lookups, &mut rows)).await?;
        }
        self.drop_expired(store, &mut rows);
        Ok(rows)
    }

    pub(super) fn drop_expired(&self, store: &Store, rows: &mut [Option<Row>]) {
        for row in rows {
            row.take_if(|row| {
                row.model().ttl.is_some() && row.model().is_expired(store.item(row.head), self.transport.now())
            });
        }
    }

    /// The items at each look-up's own keys, expired or not.
    pub(super) async fn get_stored(&self, store: &mut Store, lookups: &[Lookup]) -> Result<Vec<Option<Row>>> {
        let mut rows: Vec<_> = lookups.iter().map(|_| None).collect();
        // A batch has one consistency for each table, and a consistent read costs double.
        for consistent in [false, true] {
            let group: Vec<_> =
                lookups.iter().enumerate().filter(|(_, lookup)| lookup.consistent == consistent).collect();
            let Some((_, first)) = group.first() else { continue };
            let chunks = group.iter().map(|(_, lookup)| lookup.chunk_keys()).collect::<Result<Vec<_>>>()?;
            let keys: Vec<_> =
                group.iter().zip(&chunks).flat_map(|((_, lookup), chunks)| lookup.keys(chunks)).collect();
            let projection = Lookup::projection(group.iter().map(|(_, lookup)| *lookup));
            let reading =
                Reading { entity: first.view.model.design.name, consistent, projection: projection.as_deref() };
            let spots = match (group.len() == 1 && keys.len() > 1).then(|| first.span(&chunks[0])).flatten() {
                Some((first, last)) => {
                    Box::pin(self.read_span(store, &keys, &Cover::between(first, last), reading)).await?
                }
                None => self.read_items(store, &keys, reading).await?,
            };
            let mut spots = spots.into_iter();
            for (position, lookup) in group {
                rows[position] = lookup.take_row(&mut spots);
            }
        }
        if lookups.iter().any(|lookup| lookup.view.model.is_chunked()) {
            Box::pin(self.mend(store, &mut rows)).await?;
        }
        Ok(rows)
    }

    /// Replaces each marker by its owner. The value can move between the two reads, so the owner is
    /// checked, and the marker is read again until it names an owner that has the value, or stands still.
    async fn follow_markers(&self, store: &mut Store, lookups: &[Lookup], rows: &mut [Option<Row>]) -> Result<()> {
        let mut open: Vec<_> =
            (0..lookups.len()).filter(|at| matches!(lookups[*at].by, By::Marker(_))).map(|at| (at, None)).collect();
        // It takes one more round than the attempts to see that the last marker stood still.
        for _ in 0..=self.retries.attempts.max(1) {
            let mut owners = Vec::new();
            open.retain_mut(|(position, tried)| {
                let owner = rows[*position].take().and_then(|marker| match store.item(marker.head).get(OWNER)? {
                    Value::Map(owner) => Some(owner.key(self.design.primary)?.to_key()),
                    _ => None,
                });
                let Some(key) = owner.filter(|owner| tried.as_ref() != Some(owner)) else { return false };
                *tried = Some(key.clone());
                owners.push(Lookup { view: lookups[*position].view.with_head(), by: By::Head, key, consistent: true });
                true
            });
            let mut found = self.get_stored(store, &owners).await?.into_iter();
            open.retain(|(position, _)| {
                let Lookup { by: By::Marker(unique), key, .. } = &lookups[*position] else { return false };
                let has_value = |row: &Row| {
                    store.decode(row, &mut Scratch::default(), |found| found.marker_key(*unique)).as_ref() == Some(key)
                };
                rows[*position] = found.next().flatten().filter(has_value);
                rows[*position].is_none()
            });
            if open.is_empty() {
                return Ok(());
            }
            let again: Vec<_> = open.iter().map(|(position, _)| lookups[*position].clone()).collect();
            for ((position, _), marker) in open.iter().zip(self.get_stored(store, &again).await?) {
                rows[*position] = marker;
            }
        }
        Err(error!(Contended, "other writers kept moving a unique value in the table `{}`", self.name))
    }
}
