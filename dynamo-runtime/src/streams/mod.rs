//! Records of DynamoDB Streams as typed changes.
//!
//! [`Event::from_lambda`] (feature `lambda`) takes a record of a Lambda event, and [`Event::from_sdk`] (feature
//! `streams`) one from the Streams SDK. A record holds one item, so an entity with chunks arrives as several
//! [`Part`]s, and never as a whole.

#[cfg(feature = "lambda")]
mod lambda;
mod part;
mod record;
#[cfg(feature = "streams")]
mod sdk;

pub use self::part::{Part, Subject};

use crate::{Item, Result};

/// What one stream record says, in the table `T`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<T> {
    /// A change to an entity that is one item, or to an item that the table's `other` variant holds.
    Entity(Change<T>),
    /// A change to the head, or to one chunk, of an entity with chunks.
    Part(Part),
    /// A change for which the stream's view leaves out an image. With `NEW_AND_OLD_IMAGES` there is none.
    Incomplete {
        /// The entity that changed.
        subject: Subject,
        /// Has the entity where the record has its image, and it has no chunks.
        change: Change<Option<T>>,
    },
    /// A change to the marker of a unique value. Its owner has a record of its own.
    Marker,
    /// A change to an item that no entity claims.
    Unclaimed {
        /// Its primary key.
        key: Item,
    },
}

/// What happened to something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change<T> {
    /// It was written where there was no item.
    Created(T),
    /// It was overwritten or updated. The two are equal where no field changed, as after a backfill.
    Changed {
        /// What it was.
        old: T,
        /// What it is.
        new: T,
    },
    /// A request deleted it.
    Removed(T),
    /// The service deleted it, after its time to live.
    Expired(T),
}

impl<T> Change<T> {
    /// What it was, unless it was created.
    pub fn before(&self) -> Option<&T> {
        match self {
            Self::Created(_) => None,
            Self::Changed { old, .. } | Self::Removed(old) | Self::Expired(old) => Some(old),
        }
    }

    /// What it is, unless it is gone.
    pub fn after(&self) -> Option<&T> {
        match self {
            Self::Created(new) | Self::Changed { new, .. } => Some(new),
            Self::Removed(_) | Self::Expired(_) => None,
        }
    }

    fn try_map<'a, U, E>(&'a self, convert: impl Fn(&'a T) -> Result<U, E>) -> Result<Change<U>, E> {
        Ok(match self {
            Self::Created(new) => Change::Created(convert(new)?),
            Self::Changed { old, new } => Change::Changed { old: convert(old)?, new: convert(new)? },
            Self::Removed(old) => Change::Removed(convert(old)?),
            Self::Expired(old) => Change::Expired(convert(old)?),
        })
    }
}
