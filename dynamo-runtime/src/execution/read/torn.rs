//! Detects torn reads, in which an entity's head and chunks come from different writes, and repairs them.
//!
//! Neither a query nor a batch reads its items at one moment. So each chunk's stamp is checked against the head's
//! record of it, and an entity whose items disagree is read again in a transaction.

use super::items::read_atomically;
use super::{FetchedEntities, FetchedEntity, Responses};
use crate::Result;
use crate::design::{STAMP, SerdeDefault, limits};
use crate::execution::TableHandle;
use crate::plan::GetSpec;

fn is_torn(entity: &FetchedEntity, responses: &Responses<'_>) -> bool {
    let model = entity.projection.model;
    entity.projection.chunks().any(|chunk| {
        let field = model.chunk_field(chunk);
        let is_required = !field.optional && !field.omits_empty() && field.default == SerdeDefault::None;
        let item = entity.chunks[chunk].map(|id| responses.item(id));
        let recorded_stamp = responses.item(entity.head).text(&model.stamp_attributes[chunk]);
        // The chunk may have been looked for before the head showed how its key is split.
        let may_be_elsewhere = || !responses.head(model, entity.head).key_split().is_empty();
        recorded_stamp != item.and_then(|item| item.text(STAMP))
            || item.is_none() && (is_required || may_be_elsewhere())
    })
}

/// Reads each torn entity again, and returns their positions. Such an entity may have been deleted by then.
pub(super) async fn reread_torn(responses: &mut Responses<'_>, entities: &mut FetchedEntities) -> Result<Vec<usize>> {
    let mut torn = Vec::new();
    for (position, entity) in entities.iter().enumerate() {
        if let Some(entity) = entity.as_ref().filter(|entity| is_torn(entity, responses)) {
            let key = responses.key_of(entity.head)?.to_key();
            let split = responses.head(entity.projection.model, entity.head).key_split();
            torn.push((position, GetSpec::consistent(entity.projection.with_whole_head(), key, split)));
        }
    }
    // A read transaction is limited to 4 MB, so it takes only as many items as fit there whatever their size.
    let most_items = torn.iter().map(|(_, get)| 1 + get.projection.chunks().count()).max().unwrap_or(1);
    for group in torn.chunks((limits::TRANSACTION_BYTES / limits::ITEM_BYTES / most_items).max(1)) {
        let gets: Vec<_> = group.iter().map(|(_, get)| (responses.table, get)).collect();
        for ((position, _), entity) in group.iter().zip(get_atomically(responses, &gets).await?) {
            entities[*position] = entity;
        }
    }
    Ok(torn.into_iter().map(|(position, _)| position).collect())
}

/// Reads whole entities at one moment, in a transaction. Each get comes with its table.
pub(crate) async fn get_atomically(
    responses: &mut Responses<'_>,
    gets: &[(&TableHandle, &GetSpec)],
) -> Result<FetchedEntities> {
    let mut keys = Vec::new();
    let mut tables = Vec::new();
    for (table, get) in gets {
        get.add_keys(&mut keys)?;
        tables.resize(keys.len(), *table);
    }
    let keys: Vec<_> = tables.into_iter().zip(keys.iter().map(|key| &**key)).collect();
    let entity = gets.first().map_or("", |(_, get)| get.projection.model.design.name);
    let mut items = read_atomically(responses, &keys, entity).await?.into_iter();
    Ok(gets.iter().map(|(_, get)| FetchedEntity::take(get, &mut items)).collect())
}
