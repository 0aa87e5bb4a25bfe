//! Gets, queries and scans: the methods that send them, their cursors, and the tables that they read.

mod callers;
mod cursors;
mod forum;
mod mismatches;
mod paging;
mod scans;
mod sealed_cursors;
mod shapes;
