//! A cap on the capacity that is used each second.

use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::Result;
use crate::error::error;

/// Spaces requests out. What a request costs is known only from its reply, so each pays one unit
/// beforehand, which keeps concurrent ones apart, and later requests wait for the rest.
#[derive(Debug)]
pub(crate) struct Pace {
    units_per_second: Option<NonZeroU32>,
    account: Mutex<Account>,
}

#[derive(Debug)]
struct Account {
    /// The units that have been waited for.
    paid: f64,
    next_turn: Instant,
}

impl Pace {
    pub(crate) fn new(units_per_second: Option<u32>) -> Result<Self> {
        let zero = || error!(InvalidRequest, "a cap of 0 units a second would let nothing through");
        let units_per_second = units_per_second.map(|units| NonZeroU32::new(units).ok_or_else(zero)).transpose()?;
        Ok(Self { units_per_second, account: Mutex::new(Account { paid: 0.0, next_turn: Instant::now() }) })
    }

    /// Waits for a request's turn. `consumed` is what all requests have cost so far.
    pub(crate) async fn turn(&self, consumed: f64) {
        let Some(rate) = self.units_per_second else { return };
        let time_for = |units: f64| {
            let time = Duration::try_from_secs_f64(units / f64::from(rate.get()));
            time.unwrap_or_default().min(Duration::from_hours(1))
        };
        let turn = {
            let mut account = self.account.lock().unwrap_or_else(PoisonError::into_inner);
            let owed = (consumed - account.paid).max(0.0);
            // Time that went unused is not saved up for a burst.
            let turn = (account.next_turn + time_for(owed)).max(Instant::now());
            *account = Account { paid: account.paid + owed + 1.0, next_turn: turn + time_for(1.0) };
            turn
        };
        tokio::time::sleep_until(turn).await;
    }
}
