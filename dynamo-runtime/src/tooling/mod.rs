//! Takes a design to production and changes it safely.
