//! A stream record, whichever crate's type it came in.

use bumpalo::Bump;

use super::{Change, Event, Part, Subject};
use crate::codec::wire::Attributes;
use crate::codec::{self, Piece};
use crate::error::error;
use crate::{DynamoTable, Item, Result};

pub(super) struct Record<'a> {
    pub operation: &'a str,
    /// The type and the principal of who made the change. Only the service names itself.
    pub identity: Option<(&'a str, &'a str)>,
    pub key: Item,
    /// Empty where the record has no such image. A stored item always has its key.
    pub old: Item,
    pub new: Item,
}

impl Record<'_> {
    pub(super) fn decode<T: DynamoTable>(self) -> Result<Event<T>> {
        let change = match self.operation {
            "INSERT" => Change::Created(self.new),
            "MODIFY" => Change::Changed { old: self.old, new: self.new },
            "REMOVE" if self.identity == Some(("Service", "dynamodb.amazonaws.com")) => Change::Expired(self.old),
            "REMOVE" => Change::Removed(self.old),
            other => return Err(error!(Decode, "a stream record is an INSERT, a MODIFY or a REMOVE, not {other:?}")),
        };
        let is_complete = !change.before().into_iter().chain(change.after()).any(Item::is_empty);
        let arena = Bump::new();
        let key = Attributes::from_sdk(&self.key, &arena).key(T::TABLE.primary).ok_or_else(|| {
            error!(Decode, "the stream record lacks the primary key of {}: is it of another table?", T::TABLE.name)
        })?;
        let (model, chunk) = match (Piece::of(T::MODELS, &key), T::OTHER.filter(|_| is_complete)) {
            (Some((model, Piece::Head)), _) => (model, None),
            (Some((model, Piece::Chunk(chunk))), _) => (model, Some(chunk)),
            (Some((_, Piece::Marker(_))), _) => return Ok(Event::Marker),
            (None, Some(other)) => return change.try_map(|item| Ok(other(item.clone()))).map(Event::Entity),
            (None, None) => return Ok(Event::Unclaimed { key: self.key.clone() }),
        };
        let head = chunk.map_or_else(|| Ok(key.to_key()), |chunk| model.head_key(&key, chunk))?;
        let subject = Subject { model, chunk, head };
        let entity = |item: &Item| codec::from_items(model, std::slice::from_ref(item), T::decode);
        if !is_complete {
            let known = |item: &Item| (!item.is_empty() && !model.is_chunked()).then(|| entity(item)).transpose();
            Ok(Event::Incomplete { subject, change: change.try_map(known)? })
        } else if model.is_chunked() {
            Ok(Event::Part(Part { subject, change }))
        } else {
            change.try_map(entity).map(Event::Entity)
        }
    }
}
