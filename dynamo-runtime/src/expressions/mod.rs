//! Typed paths, conditions and updates, and the untyped expressions that they become.

mod action;
mod argument;
mod compare;
mod condition;
mod evaluate;
mod kinds;
mod path;
mod render;
pub mod roles;
mod route;
mod subject;

pub(crate) use action::{Action, Change, Integers};
pub use argument::{Arg, KeyRange, Prefix, canonical};
pub use compare::{AttributeType, Operand, Size};
pub use condition::Condition;
pub(crate) use condition::{Comparator, Expr, Function, Term};
pub use kinds::{Container, List, Map, Measured, Numeric, Ordered, Ranged, Set, format};

pub use path::{DynamoDocument, Path, Place, with_paths};
pub(crate) use render::Placeholders;
pub(crate) use route::{Located, Route, Step, stored_operand};
