//! A stream record, whichever crate's type it came in.

use bumpalo::Bump;

use super::{Change, Event, Part, Subject};
use crate::design::ItemKind;
use crate::keys::PrimaryKeyRef;
use crate::mapping::{self, EntityModel};
use crate::value::AttributesRef;
use crate::{DynamoTable, Error, Item, Result};

pub(super) struct Record<'a> {
    pub operation: &'a str,
    /// The type and the principal of whoever made the change. A record has these only if the service made it.
    pub identity: Option<(&'a str, &'a str)>,
    pub key: Item,
    /// An image is empty where the record lacks it. A real image never is, since it has the item's key.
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
            other => bail!(Decode, "a stream record is an INSERT, a MODIFY or a REMOVE, not {other:?}"),
        };
        let is_complete = !change.before().into_iter().chain(change.after()).any(Item::is_empty);
        let arena = Bump::new();
        let key = PrimaryKeyRef::of(AttributesRef::from_sdk(&self.key, &arena), T::TABLE.primary).ok_or_else(|| {
            error!(Decode, "the stream record lacks the primary key of {}: is it of another table?", T::TABLE.name)
        })?;
        let (model, item) = match (mapping::classify(T::MODELS, &key), T::OTHER.filter(|_| is_complete)) {
            (Some((_, ItemKind::Marker(_))), _) => return Ok(Event::Marker),
            (Some(claimed), _) => claimed,
            (None, Some(other)) => return Ok(Event::Entity(change.map(|item| other(item.clone())))),
            (None, None) => return Ok(Event::Unclaimed { key: self.key.clone() }),
        };
        let image = change.after().or(change.before()).filter(|_| item != ItemKind::Head);
        let image = image.map(|image| AttributesRef::from_sdk(image, &arena)).unwrap_or_default();
        let subject = Subject { model, item, head: model.head_of(&key, item, image)? };
        if is_complete && model.is_chunked() {
            return Ok(Event::Part(Part { subject, change }));
        }
        let images = Images { model, change };
        let event = if is_complete {
            images.change.map(|item| images.decode(item)).all_decoded().map(Event::Entity)
        } else {
            let known =
                |item: &Item| (!item.is_empty() && !model.is_chunked()).then(|| images.decode(item)).transpose();
            images.change.map(known).all_decoded().map(|change| Event::Incomplete { subject, change })
        };
        event.map_err(|error| error.with_attachment(images))
    }
}

/// The images of a record of one entity, as they are stored.
struct Images {
    model: &'static EntityModel,
    change: Change<Item>,
}

impl Images {
    fn decode<T: DynamoTable>(&self, image: &Item) -> Result<T> {
        if image.is_empty() {
            bail!(Decode, "the stream's view leaves this image out");
        }
        mapping::from_items(self.model, std::slice::from_ref(image), T::decode)
    }
}

impl Error {
    /// The change in a stream record that did not decode, with a result for each image. So a consumer can still use the
    /// new image of an item whose old one is in an earlier format.
    ///
    /// The result is `None` for any other error, and if the record is not of the table `T`.
    ///
    /// ```
    /// # #[cfg(feature = "lambda")]
    #[doc = example!(start)]
    ///
    /// use dynamo_entity::streams::{Change, Event};
    /// use serde_json::json;
    ///
    /// let (pk, sk) = (json!({ "S": "CUSTOMER#ann" }), json!({ "S": "ORDER#000001" }));
    /// let record = serde_json::from_value(json!({
    ///     "eventID": "1", "eventName": "MODIFY", "awsRegion": "us-east-1",
    ///     "dynamodb": {
    ///         "Keys": { "pk": pk, "sk": sk },
    ///         "OldImage": { "pk": pk, "sk": sk, "total": { "S": "ten" } },
    ///         "NewImage": { "pk": pk, "sk": sk, "total": { "N": "10" } },
    ///         "SizeBytes": 64
    ///     }
    /// }))?;
    /// let error = Event::<Order>::from_lambda(&record).unwrap_err();
    /// let Some(Change::Changed { old: Err(_), new }) = error.change::<Order>() else { panic!() };
    /// assert_eq!(new?, order(1));
    #[doc = example!(end)]
    /// ```
    pub fn change<T: DynamoTable>(&self) -> Option<Change<Result<T>>> {
        let images = self.attachment::<Images>()?;
        let model = T::MODELS.get(images.model.design.position)?;
        std::ptr::eq(model(), images.model).then(|| images.change.map(|image| images.decode(image)))
    }
}
