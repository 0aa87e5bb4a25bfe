//! Gets, queries and scans: their ends, their cursors, and the tables that they read.

mod callers;
mod cursors;
mod forum;
mod mismatches;
mod paging;
mod scans;
mod shapes;
