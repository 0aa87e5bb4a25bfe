//! An entity has many stored forms and one meaning, which is what a read returns.

mod conversions;
mod faults;
mod foreign_chunks;
mod golden;
mod model;
mod round_trip;
