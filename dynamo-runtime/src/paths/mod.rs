//! The typed side of expressions: paths such as `|o| o.total`, and the conditions that their methods build.
//!
//! A [`Path`] is resolved to a document path and a stored form. Each test of it becomes a [`Predicate`], which the client
//! can decide and DynamoDB can decide as far as that form allows. What a path may be used for is in its type, so a misuse does not compile.

mod argument;
mod comparisons;
mod condition;
mod map_keys;
pub(crate) mod operators;
mod path;
mod predicate;
mod reader;
mod resolve;
pub(crate) mod roles;
mod translate;

pub use argument::{Arg, KeyRange, Prefix, canonical_text};
pub use comparisons::{ByPath, ByValue, Operand, Size};
pub use condition::Condition;
pub(crate) use map_keys::other_spellings;
pub use path::{DynamoDocument, Path, PathNode, with_paths};
pub(crate) use predicate::Predicate;
pub(crate) use reader::{Level, PathReader};
pub(crate) use resolve::ResolvedPath;
pub(crate) use translate::every_spelling;
