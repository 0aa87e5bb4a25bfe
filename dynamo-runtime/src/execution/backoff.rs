//! How long to wait before trying again, and when to give up.

use std::time::Duration;

/// How this crate retries what the SDK does not: unprocessed items, transaction conflicts, and a write
/// whose read has gone stale. Throttling and network errors are retried by the client's own settings.
///
/// Each wait is random, up to a ceiling that doubles from `first_wait` to `longest_wait`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retries {
    /// How many attempts in a row may get nowhere. The default is 24.
    pub attempts: u32,
    /// The default is 5 ms.
    pub first_wait: Duration,
    /// The default is 500 ms.
    pub longest_wait: Duration,
}

impl Default for Retries {
    fn default() -> Self {
        Self { attempts: 24, first_wait: Duration::from_millis(5), longest_wait: Duration::from_millis(500) }
    }
}

#[derive(Debug)]
pub(crate) struct Backoff {
    retries: Retries,
    failures: u32,
}

impl Backoff {
    pub(super) fn new(retries: Retries) -> Self {
        Self { retries, failures: 0 }
    }

    /// Whether it has not had to wait yet.
    pub(super) fn is_fresh(&self) -> bool {
        self.failures == 0
    }

    /// Waits after an attempt that got nowhere, and tells whether there is to be another.
    pub(crate) async fn wait(&mut self) -> bool {
        let ceiling = self.retries.first_wait.saturating_mul(1 << self.failures.min(20)).min(self.retries.longest_wait);
        self.failures += 1;
        if self.failures < self.retries.attempts {
            tokio::time::sleep(ceiling.min(Duration::from_hours(1)).mul_f64(fastrand::f64())).await;
        }
        self.failures < self.retries.attempts
    }

    /// The same after an attempt of a batch, which starts the count again if it did some of its work.
    pub(super) async fn wait_after(&mut self, has_progressed: bool) -> bool {
        if has_progressed {
            self.failures = 0;
        }
        self.wait().await || has_progressed
    }
}
