//! Reading items by their exact keys, in as few requests as there can be.

use std::collections::HashMap;

use futures_util::stream::{self, StreamExt as _, TryStreamExt as _};

use super::Handle;
use super::rows::{Spot, Store};
use crate::Result;
use crate::design::limits;
use crate::error::error;
use crate::keys::{Cover, KeyRef, PrimaryKey};
use crate::requests::{Body, Clause, Parameters, Verb, key_condition};
use crate::transport::Reply;

/// A page of small heads can lack tens of thousands of chunks, and each batch takes a connection.
const BATCHES_AT_ONCE: usize = 8;

/// How to read some items.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub entity: &'static str,
    pub consistent: bool,
    pub projection: Option<&'a [String]>,
}

impl Handle {
    fn parameters(&self, verb: Verb, reading: Reading<'_>) -> Parameters<'_> {
        let mut parameters = Parameters { consistent: reading.consistent, ..Parameters::new(verb, &self.name) };
        parameters.project(reading.projection);
        parameters
    }

    /// Where each key's item is, if it has one. A key may come twice.
    pub(crate) async fn read_items(
        &self,
        store: &mut Store,
        keys: &[&PrimaryKey],
        reading: Reading<'_>,
    ) -> Result<Vec<Option<Spot>>> {
        if let [key] = keys {
            let get = Parameters {
                attributes: key.members(self.design.primary).into(),
                ..self.parameters(Verb::Get, reading)
            };
            let reply = self.read(reading.entity, Body::Single(get)).await?;
            return Ok(vec![
                store.keep(reply).flatten().next().filter(|(_, item)| !item.0.is_empty()).map(|(spot, _)| spot),
            ]);
        }
        let mut distinct = keys.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let batches =
            distinct.chunks(limits::BATCH_GETS).map(|batch| self.read_batch(batch, reading)).collect::<Vec<_>>();
        let replies: Vec<_> = stream::iter(batches).buffer_unordered(BATCHES_AT_ONCE).try_collect().await?;
        self.locate(store, replies.into_iter().flatten(), keys)
    }

    async fn read_batch(&self, keys: &[&PrimaryKey], reading: Reading<'_>) -> Result<Vec<Reply>> {
        let schema = self.design.primary;
        let mut left: Vec<_> = keys.iter().map(|key| key.members(schema)).collect();
        let (mut replies, mut backoff) = (Vec::new(), self.backoff());
        loop {
            let asked = left.len();
            let reply = self.read(reading.entity, Body::BatchGet(self.parameters(Verb::Get, reading), left)).await?;
            let unprocessed = reply.unprocessed().iter().map(|key| Some(key.key(schema)?.to_key().members(schema)));
            left = unprocessed.collect::<Option<_>>().ok_or_else(|| self.keyless())?;
            replies.push(reply);
            if left.is_empty() {
                return Ok(replies);
            } else if !backoff.wait_after(left.len() < asked).await {
                return Err(error!(
                    Throttled,
                    "the table `{}` kept leaving {} keys of a batch unread",
                    self.name,
                    left.len()
                ));
            }
        }
    }

    /// The same for keys of one partition, by a query of the stretch that they lie in.
    pub(super) async fn read_span(
        &self,
        store: &mut Store,
        keys: &[&PrimaryKey],
        cover: &Cover,
        reading: Reading<'_>,
    ) -> Result<Vec<Option<Spot>>> {
        let (schema, mut replies, mut start) = (self.design.primary, Vec::new(), Vec::new());
        let (partition, last) = keys.iter().max().map_or(("", ""), |key| (&key.partition, &key.sort));
        loop {
            let mut query = Parameters { attributes: start.into(), ..self.parameters(Verb::Query, reading) };
            query.test(Clause::KeyCondition, &key_condition(schema, partition, cover));
            let reply = self.read(reading.entity, Body::Single(query)).await?;
            let next = reply
                .last_key()
                .map(|key| key.key(schema).map(|key| key.to_key()).ok_or_else(|| self.keyless()))
                .transpose()?;
            replies.push(reply);
            match next.filter(|next| next.sort != last) {
                Some(next) => start = next.members(schema),
                None => return self.locate(store, replies, keys),
            }
        }
    }

    fn locate(
        &self,
        store: &mut Store,
        replies: impl IntoIterator<Item = Reply>,
        keys: &[&PrimaryKey],
    ) -> Result<Vec<Option<Spot>>> {
        let mut spots = Vec::with_capacity(keys.len());
        for reply in replies {
            spots.extend(store.keep(reply).flatten().map(|(spot, _)| spot));
        }
        let keyed = spots.into_iter().map(|spot| Some((store.item(spot).key(self.design.primary)?, spot)));
        let found: HashMap<KeyRef<'_>, Spot> = keyed.collect::<Option<_>>().ok_or_else(|| self.keyless())?;
        Ok(keys.iter().map(|key| found.get(&key.borrowed()).copied()).collect())
    }

    /// Reads items of any tables at one moment. A key may come twice.
    pub(crate) async fn read_together(
        &self,
        store: &mut Store,
        keys: &[(&Self, &PrimaryKey)],
        entity: &'static str,
    ) -> Result<Vec<Option<Spot>>> {
        let mut distinct: Vec<(&Self, &PrimaryKey)> = Vec::new();
        let mut positions = Vec::with_capacity(keys.len());
        for (table, key) in keys {
            let position = distinct
                .iter()
                .position(|(known, other)| known.name == table.name && other == key)
                .unwrap_or(distinct.len());
            if position == limits::TRANSACTION_ITEMS {
                return Err(error!(
                    TooLarge,
                    "a transaction reads at most {} items, chunks included",
                    limits::TRANSACTION_ITEMS
                ));
            } else if position == distinct.len() {
                distinct.push((table, key));
            }
            positions.push(position);
        }
        if distinct.is_empty() {
            return Ok(Vec::new());
        }
        let gets = distinct.iter().map(|(table, key)| Parameters {
            attributes: key.members(table.design.primary).into(),
            ..Parameters::new(Verb::Get, &table.name)
        });
        let reply = self.read(entity, Body::TransactGet(gets.collect())).await?;
        let spots: Vec<_> =
            store.keep(reply).map(|item| item.filter(|(_, item)| !item.0.is_empty()).map(|(spot, _)| spot)).collect();
        if spots.len() != distinct.len() {
            return Err(error!(
                InvalidResponse,
                "a transaction of {} reads has {} answers",
                distinct.len(),
                spots.len()
            ));
        }
        Ok(positions.into_iter().map(|position| spots[position]).collect())
    }
}
