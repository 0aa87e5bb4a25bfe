//! Allocations of the current thread, so that the server's are left out.
//!
//! The counting allocator uses no atomics, and is switched off while CPU time is taken. It grows a block by
//! copying it, so a peak includes both copies. The feature `system-allocator` leaves it out altogether.

#[derive(Clone, Copy)]
pub struct Usage {
    pub allocations: u64,
    /// The most bytes that were held at once, beyond those held at the start.
    pub peak: u64,
}

#[cfg(not(feature = "system-allocator"))]
#[allow(clippy::unnecessary_wraps, reason = "the system allocator gives no figures")]
pub fn counted(run: impl FnOnce()) -> Option<Usage> {
    let counts = allocation_counter::measure(run);
    Some(Usage { allocations: counts.count_total, peak: counts.bytes_max })
}

#[cfg(not(feature = "system-allocator"))]
pub use allocation_counter::opt_out as uncounted;

#[cfg(feature = "system-allocator")]
pub fn counted(run: impl FnOnce()) -> Option<Usage> {
    run();
    None
}

#[cfg(feature = "system-allocator")]
pub fn uncounted(run: impl FnOnce()) {
    run();
}
