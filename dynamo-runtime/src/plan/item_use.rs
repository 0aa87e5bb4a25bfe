//! Decides which of the items that the service returned are the results of a query or a scan.

use super::ReadSpec;
use crate::design::ItemKind;
use crate::keys::PrimaryKeyRef;
use crate::keys::time::WallTime;
use crate::mapping::{DecodeBuffers, StoredEntity};
use crate::value::{AttributesRef, CodecError};
use crate::{Error, Result};

/// What a read makes of an item that the service returned.
pub(crate) enum ItemUse {
    /// The item is the head of a result, whose projection is at this position.
    Result(usize),
    /// The item belongs to no entity, and the read returns such items.
    UnclaimedResult,
    /// The item is a chunk, which a result may need.
    Chunk,
    /// The item is evidently one that the read is for, and cannot be read.
    Unreadable(Error),
    None,
}

impl ReadSpec {
    #[inline]
    pub(crate) fn use_of(
        &self,
        item: AttributesRef<'_>,
        key: &PrimaryKeyRef<'_>,
        now: WallTime,
        buffers: &DecodeBuffers,
    ) -> ItemUse {
        let mut models = self.projections.iter().map(|projection| projection.model).enumerate();
        match models.find_map(|(position, model)| Some((position, model, model.item_kind(key)?))) {
            Some((position, model, ItemKind::Head)) => {
                match self
                    .selects(StoredEntity { index: self.index, ..StoredEntity::of_head(model, item, buffers) }, now)
                {
                    Ok(true) => ItemUse::Result(position),
                    Ok(false) => ItemUse::None,
                    Err(error) => ItemUse::Unreadable(error),
                }
            }
            Some((.., ItemKind::Chunk(_))) => ItemUse::Chunk,
            Some(_) => ItemUse::None,
            None if self.keeps_unclaimed => ItemUse::UnclaimedResult,
            None => self.near_miss(item, key, now, buffers).map_or(ItemUse::None, ItemUse::Unreadable),
        }
    }

    /// Whether an entity is a result, given that the filter expression has kept it.
    #[inline]
    pub(crate) fn selects(&self, entity: StoredEntity<'_>, now: WallTime) -> Result<bool> {
        Ok(self.as_query().map_or(Ok(true), |query| query.selects(entity))?
            && entity.is_live(now)?
            && self.filter.keeps(entity)?)
    }

    /// The error for an item whose key no entity writes, if it is nearly that of an entity that is read.
    fn near_miss(
        &self,
        item: AttributesRef<'_>,
        key: &PrimaryKeyRef<'_>,
        now: WallTime,
        buffers: &DecodeBuffers,
    ) -> Option<Error> {
        let mut models = self.projections.iter().map(|projection| projection.model);
        if models.clone().next()?.table_entities.iter().any(|other| key.item_kind(other).is_some()) {
            return None;
        }
        let (model, why) = models.find_map(|model| Some((model, key.near_miss(model.design)?)))?;
        (!model.is_expired(item, now)).then(|| {
            StoredEntity::of_head(model, item, buffers)
                .undecodable(&CodecError::new(format_args!("{why}; `skip_unreadable()` passes over such items")))
        })
    }
}
