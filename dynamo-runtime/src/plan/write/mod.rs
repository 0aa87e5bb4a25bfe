//! Plans a write: turns a [`WriteSpec`] for an entity into conditional [`Step`]s on items.
//!
//! Planning does no I/O. It starts from an empty [`KnownState`], and stops where it needs the stored entity. The
//! caller then reads the entity and plans again. Whatever a plan took from that state, or assumed without it, becomes
//! a guard on one of its steps. So a plan that has gone stale fails, and writes nothing.

mod actions;
mod builder;
mod change;
mod chunks;
mod conditions;
mod difference;
mod enclosing;
mod index_keys;
mod key_split;
mod known_state;
mod markers;
mod only_copies;
mod or_create;
mod plan;
mod put;
mod replace;
mod returned;
mod spec;
mod step;
mod units;
mod update;
mod updated_fields;

pub(crate) use builder::PlanStop;
pub(crate) use change::FieldChange;
pub(crate) use difference::Difference;
pub(crate) use known_state::{KnownState, ReadScope};
pub(crate) use plan::WritePlan;
pub(crate) use spec::{PutMode, Resolution, StartingEntity, UpdateSpec, WriteKind, WriteSpec};
pub(crate) use step::{GuardReason, Step};
