//! Totals of what requests consumed.

use std::sync::{Arc, Mutex, PoisonError};

/// Totals what goes through the handle that [`Table::metered`](crate::Table::metered) returned, and its clones.
///
/// The units are those that the service reports. It reports none for a failed condition, which it bills.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Mutex<Totals>>);

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    read_units: f64,
    write_units: f64,
    requests: u64,
    items_read: u64,
}

impl Meter {
    /// The capacity units that reads consumed.
    pub fn read_units(&self) -> f64 {
        self.with(|totals| totals.read_units)
    }

    /// The capacity units that writes consumed, in indexes too.
    pub fn write_units(&self) -> f64 {
        self.with(|totals| totals.write_units)
    }

    /// The calls to the SDK, each counted once however often the SDK retried it.
    pub fn requests(&self) -> u64 {
        self.with(|totals| totals.requests)
    }

    /// The items that reads went through, before any filter.
    pub fn items_read(&self) -> u64 {
        self.with(|totals| totals.items_read)
    }

    /// Starts again from zero.
    pub fn reset(&self) {
        self.with(std::mem::take);
    }

    pub(super) fn add(&self, is_read: bool, units: f64, items_read: u64) {
        self.with(|totals| {
            *if is_read { &mut totals.read_units } else { &mut totals.write_units } += units;
            totals.requests += 1;
            totals.items_read = totals.items_read.saturating_add(items_read);
        });
    }

    fn with<T>(&self, user: impl FnOnce(&mut Totals) -> T) -> T {
        user(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
