//! Reads entities by their keys: one, or many at once.

use super::items::read_items;
use super::torn::reread_torn;
use super::{FetchedEntities, FetchedEntity, Responses};
use crate::Result;
use crate::design::ItemKind;
use crate::execution::Table;
use crate::keys::KeySplit;
use crate::mapping::SameTable;
use crate::plan::{GetSpec, KeyRead};
use crate::requests::Get;

impl<T: Send + 'static, Of> Get<T, Of> {
    /// Sends the read. The result is `None` if there is no such entity, or if it has expired.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// assert_eq!(Order::get("ann", 2).send(&orders).await?.unwrap().total, 120);
    /// assert!(Order::get("ann", 99).send(&orders).await?.is_none());
    #[doc = example!(end)]
    /// ```
    pub async fn send<D>(self, table: &Table<D>) -> Result<Option<T>>
    where
        Of: SameTable<D>,
    {
        let get = self.spec?;
        if let Some(coalescer) = &table.handle.coalescer {
            return coalescer.get(&table.handle, get, self.decode).await;
        }
        let mut responses = Responses::new(&table.handle);
        let entity = get_live(&mut responses, &[get]).await?.pop().flatten();
        responses.decode(entity, self.decode)
    }
}

/// Returns the entity for each get, unless it is missing or has expired.
pub(crate) async fn get_live(responses: &mut Responses<'_>, gets: &[GetSpec]) -> Result<FetchedEntities> {
    let mut entities = get_stored(responses, gets).await?;
    if gets.iter().any(|get| matches!(get.item, ItemKind::Marker(_))) {
        Box::pin(follow_markers(responses, gets, &mut entities)).await?;
    }
    drop_absent(responses, gets, &mut entities);
    Ok(entities)
}

/// Drops each entity that has expired, or that only has the same key as the one that its get asked for.
pub(crate) fn drop_absent<'g>(
    responses: &Responses<'_>,
    gets: impl IntoIterator<Item = &'g GetSpec>,
    entities: &mut [Option<FetchedEntity>],
) {
    for (get, entity) in gets.into_iter().zip(entities) {
        entity.take_if(|FetchedEntity { projection, head, .. }| {
            let entity = responses.head(projection.model, *head);
            entity.model.ttl.is_some() && entity.model.is_expired(entity.head, responses.table.transport.now())
                // An entity that does not tell is kept, so that decoding it names the cause.
|| entity.is_split_otherwise(&get.split).unwrap_or(false)
        });
    }
}

/// Returns the items under each get's own keys, whether or not they have expired.
pub(crate) async fn get_stored(responses: &mut Responses<'_>, gets: &[GetSpec]) -> Result<FetchedEntities> {
    let mut entities: Vec<_> = gets.iter().map(|_| None).collect();
    // A batch has one consistency for each table, and a consistent read costs double. So the two kinds go separately.
    for consistent in [false, true] {
        let group: Vec<_> = gets.iter().filter(|get| get.consistent == consistent).collect();
        let Some((first, others)) = group.split_first() else { continue };
        let mut items = read_items(responses, &KeyRead::of_gets(first, others)?).await?.into_iter();
        for (get, entity) in gets.iter().zip(&mut entities).filter(|(get, _)| get.consistent == consistent) {
            *entity = FetchedEntity::take(get, &mut items);
        }
    }
    if gets.iter().any(|get| get.projection.model.is_chunked()) {
        Box::pin(reread_torn(responses, &mut entities)).await?;
    }
    Ok(entities)
}

/// Replaces each marker among the `entities` by the entity that it names.
///
/// A unique value can move between the two reads. So the owner is checked for the value, and if it lacks it, the
/// marker is read again. A marker that still names the same owner is an orphan, and the answer is then `None`.
async fn follow_markers(responses: &mut Responses<'_>, gets: &[GetSpec], entities: &mut FetchedEntities) -> Result<()> {
    // The position of each get that is not answered yet, and the owner that was last tried for it.
    let mut unanswered: Vec<_> =
        (0..gets.len()).filter(|at| matches!(gets[*at].item, ItemKind::Marker(_))).map(|at| (at, None)).collect();
    // It takes one round more than the attempts to see that the last marker has not changed.
    for _ in 0..=responses.table.retries.attempts.max(1) {
        let mut owners = Vec::new();
        unanswered.retain_mut(|(position, tried)| {
            let projection = gets[*position].projection;
            let marker = entities[*position].take();
            let owner = marker.and_then(|marker| projection.model.marker_owner(responses.item(marker.head)));
            let Some(owner) = owner.filter(|owner| tried.as_ref() != Some(owner)) else { return false };
            *tried = Some(owner.clone());
            owners.push(GetSpec::consistent(projection.with_whole_head(), owner, KeySplit::default()));
            true
        });
        let mut owners = get_stored(responses, &owners).await?.into_iter();
        unanswered.retain(|(position, _)| {
            let GetSpec { item: ItemKind::Marker(unique), key, .. } = &gets[*position] else { return false };
            let has_value = |owner: &FetchedEntity| responses.entity(owner).marker_key(*unique).as_ref() == Some(key);
            entities[*position] = owners.next().flatten().filter(has_value);
            entities[*position].is_none()
        });
        if unanswered.is_empty() {
            return Ok(());
        }
        let markers: Vec<_> = unanswered.iter().map(|(position, _)| gets[*position].clone()).collect();
        for ((position, _), marker) in unanswered.iter().zip(get_stored(responses, &markers).await?) {
            entities[*position] = marker;
        }
    }
    Err(error!(Contended, "other writers kept moving a unique value in the table `{}`", responses.table.name))
}
