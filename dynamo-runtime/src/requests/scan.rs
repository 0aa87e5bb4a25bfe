//! A read of a whole table.

use std::marker::PhantomData;

use super::read::changed;
use super::{Listing, ReadRequest, Readable, Source, View, access};
use crate::codec::{Entity, TableModel};
use crate::design::limits;
use crate::error::error;
use crate::expressions::roles::Scanning;

/// A read of every item of the table `Of`, returning those that are a `T`: one entity, or the table's enum.
#[derive(Debug)]
#[must_use = "a request does nothing until it is sent"]
pub struct Scan<T, Of = <T as Entity>::Table>(Listing, PhantomData<fn() -> (T, Of)>);

impl<T: Readable, Of: TableModel> Scan<T, Of> {
    pub(super) fn new(name: &'static str, views: Vec<View>) -> Self {
        let listing = Listing::new(name, Of::TABLE, views, Source::Scan { segment: None, parallel: 1 });
        Self::from_listing(Listing { keeps_other: T::OTHER.is_some(), ..listing })
    }

    /// Splits the table into segments and reads them together, so results come in no order.
    ///
    /// A `page`, and a scan that goes on `after` one, has one place to be at and is read as one segment.
    pub fn segments(self, count: u32) -> Self {
        self.split(0, count, Source::Scan { segment: None, parallel: count })
    }

    /// Reads one of `count` segments, counted from zero, so that processes can share a scan.
    pub fn segment(self, which: u32, count: u32) -> Self {
        self.split(which, count, Source::Scan { segment: Some((which, count)), parallel: 1 })
    }

    fn split(self, which: u32, count: u32, source: Source) -> Self {
        changed(self, |listing| {
            listing.source = source;
            if which >= count || count > limits::SEGMENTS {
                let most = limits::SEGMENTS;
                listing.check(Err(error!(
                    InvalidRequest,
                    "there is no segment {which} of {count}: a scan has 1 to {most}, counted from 0"
                )));
            }
        })
    }
}

impl<T, Of> Clone for Scan<T, Of> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Readable, Of: TableModel> ReadRequest for Scan<T, Of> {
    type Item = T;
    type Table = Of;
    type Entity = T;
    type Access = Scanning;
    type Stage = access::Stage<0>;

    fn listing(&self) -> &Listing {
        &self.0
    }

    fn into_listing(self) -> Listing {
        self.0
    }

    fn from_listing(listing: Listing) -> Self {
        Self(listing, PhantomData)
    }
}
