//! The rules of a design, which the compiler runs in const evaluation.
//!
//! The derives emit one call for each site, spanned on the user's own token, in constants that fail
//! apart from each other. Three things hold for every rule:
//!
//! - It refuses by panicking. Each function on the way to the panic is `#[track_caller]`, which
//!   keeps the error on the user's token and free of backtrace notes.
//! - It is silent about what another site reports, so that one mistake gives one error.
//! - It is cheap on a sound design. The interpreter pays for each call, `len()` included, so loops
//!   that run often take slices apart by pattern, and the work of staying silent is done only once
//!   something is wrong.

mod attribute;
mod chunk;
mod collection;
mod collision;
mod field;
mod flaw;
mod index;
mod item;
mod key;
mod member;
mod message;
mod opening;
mod spelling;
mod template;
mod unique;

pub use attribute::constant;
pub use chunk::chunk;
pub use collection::{collection, shares_sort_key};
pub use collision::{Certainty, SharedKey, shared_key};
pub use field::{field, names};
pub use index::{declared, index, returns};
pub use key::{partition, sort};
pub use member::member;
pub use opening::{Opening, openings};
pub use unique::unique;
