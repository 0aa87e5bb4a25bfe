//! The requests that every entity and every table has, whatever its keys.

use super::{Draft, Mode, Put, Readable, Scan, Update, View};
use crate::codec::wire::Attributes;
use crate::codec::{self, Entity, TableModel, locking};
use crate::error::error;
use crate::{Item, Result};

/// A struct that is stored under key templates. Derive it; the derive's page lists its attributes.
///
/// The derive also gives the struct the functions that take its key, in template order: `get`,
/// `update`, `delete`, `check`, `query`, and one for each index, unique value and chunk.
pub trait DynamoEntity: Entity + Readable {
    /// Writes the entity if there is none with its key, and otherwise fails as
    /// [`AlreadyExists`](crate::ErrorKind::AlreadyExists).
    fn create(&self) -> Put<Self> {
        Put::new(Draft::put(self, Mode::Create))
    }

    /// Overwrites the stored entity, which must exist and have this one's `version`.
    fn replace(&self) -> Put<Self> {
        Put::new(Draft::put(self, Mode::Replace))
    }

    /// Writes the entity, whether or not there is one.
    fn upsert(&self) -> Put<Self>
    where
        Self::Locking: locking::Unlocked,
    {
        Put::new(Draft::put(self, Mode::Upsert))
    }

    /// Writes the fields and chunks that differ from `old`, so that what others changed meanwhile
    /// stays. The stored entity must exist and have the `version` of `old`.
    fn save_changes(&self, old: &Self) -> Update<Self> {
        Update::new(Draft::changes(self, old))
    }

    /// Reads the whole table for entities of this type.
    fn scan() -> Scan<Self> {
        Scan::new(Self::DESIGN.name, vec![View::whole(Self::model())])
    }

    /// The item that stores the entity, keys included, for calls to the SDK.
    fn to_item(&self) -> Result<Item> {
        Self::model().check_single_item("`to_items`")?;
        Ok(self.to_items()?.pop().unwrap_or_default())
    }

    /// The entity that an item stores.
    fn from_item(item: Item) -> Result<Self> {
        Self::model().check_single_item("`from_items`")?;
        Self::from_items(&[item])
    }

    /// The items that store an entity with chunks, the head first.
    fn to_items(&self) -> Result<Vec<Item>> {
        codec::to_items(self)
    }

    /// The entity that a head and its chunks store, in any order.
    fn from_items(items: &[Item]) -> Result<Self> {
        codec::from_items(Self::model(), items, Self::decode)
    }
}

#[diagnostic::do_not_recommend]
impl<E: Entity + Readable> DynamoEntity for E {}

/// An enum of the entities that share a table, or an entity that is its own table.
///
/// The derive also gives an enum the functions `scan` and `from_item`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table",
    note = "a table is an enum with `#[derive(DynamoTable)]`, or an entity that names no `table`"
)]
pub trait DynamoTable: TableModel + Readable {
    #[doc(hidden)]
    fn scan_table() -> Scan<Self, Self> {
        Scan::new(Self::TABLE.name, View::all_of::<Self>())
    }

    #[doc(hidden)]
    fn from_any_item(item: Item) -> Result<Self> {
        let name = Self::TABLE.name;
        let arena = bumpalo::Bump::new();
        let key = Attributes::from_sdk(&item, &arena).key(Self::TABLE.primary).map(|key| key.to_key());
        let key = key.ok_or_else(|| error!(Decode, "the item lacks the primary key of {name}"))?;
        let mut models = Self::MODELS.iter().map(|model| model());
        let Some(model) = models.find(|model| model.claim(&key.borrowed()).is_some()) else {
            return Self::OTHER
                .map(|other| other(item))
                .ok_or_else(|| error!(Decode, "no entity of {name} has the key {key}"));
        };
        model.check_single_item("its `from_items`")?;
        codec::from_items(model, &[item], Self::decode)
    }
}

#[diagnostic::do_not_recommend]
impl<T: TableModel + Readable> DynamoTable for T {}
