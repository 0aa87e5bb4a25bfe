//! A write as the caller asked for it, before anything is known of the stored entity.

use std::sync::Arc;

use super::{Difference, FieldChange, ReadScope, Step};
use crate::Result;
use crate::expressions::{Action, Expr};
use crate::keys::{KeySplit, PartSource, PartTexts, PrimaryKey};
use crate::mapping::{EncodedEntity, EntityCodec, EntityModel, StoredEntity, is_surely_small};
use crate::paths::Predicate;
use crate::plan::{GetSpec, Projection, ReturnValues};

/// One write to one entity. [`plan`](Self::plan) turns it into writes to items.
#[derive(Clone)]
pub(crate) struct WriteSpec {
    pub model: &'static EntityModel,
    /// The key of the entity's head.
    pub key: PrimaryKey,
    pub split: KeySplit,
    pub kind: WriteKind,
    /// The conditions that the caller's `when` requires, if it has been called.
    pub condition: Option<Vec<Predicate>>,
    /// The version that the stored entity must have, as canonical text.
    pub expected_version: Option<Box<str>>,
    pub returning: Option<ReturnValues>,
    pub exactly_once: bool,
    /// What the stamps of chunks are derived from, so that a transaction with a token can be sent again unchanged.
    pub stamp_seed: Option<u128>,
}

#[derive(Clone)]
pub(crate) enum WriteKind {
    Put(PutMode, EncodedEntity),
    Update(UpdateSpec),
    Delete,
    Check,
    /// An update that a function works out from the stored head, such as a backfill's repair.
    #[cfg_attr(not(feature = "tooling"), allow(dead_code))]
    Repair(Arc<RepairFn>),
}

/// Gives the actions that an entity needs and the condition under which they are right, or `None` if it needs none.
pub(crate) type RepairFn = dyn Fn(StoredEntity<'_>) -> Option<(Vec<Action>, Expr)> + Send + Sync;

#[derive(Clone, Copy, Debug)]
pub(crate) enum PutMode {
    Create,
    /// Keeps the attributes that the design does not know.
    Replace(EntityCodec),
    /// A `replace` that discards them.
    Overwrite,
    Upsert,
}

#[derive(Clone, Default)]
pub(crate) struct UpdateSpec {
    /// The values that the caller gave for the parts of the primary key. An index key may repeat them.
    pub key_parts: PartTexts,
    pub changes: Vec<FieldChange>,
    /// The two states that `save_changes` was given.
    pub difference: Option<Arc<Difference>>,
    /// Each chunk that the caller adopts or discards, though its head has no stamp for it.
    pub foreign_chunks: Vec<(usize, Resolution)>,
    /// Decodes the updated entity, if a change may make it unreadable in a way that its own value does not show.
    pub check: Option<fn(StoredEntity<'_>) -> Result<()>>,
    pub or_create: Option<Box<StartingEntity>>,
}

/// What becomes of a chunk that may be an earlier entity's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resolution {
    Adopt,
    Discard,
}

/// The entity that `or_create` starts from.
#[derive(Clone)]
pub(crate) struct StartingEntity {
    pub encoded: EncodedEntity,
    /// Decodes the entity once it has been updated, and encodes it again for the put that creates it.
    pub encode_again: fn(StoredEntity<'_>) -> Result<EncodedEntity>,
}

impl UpdateSpec {
    /// Whether this is a `save_changes` that found no difference, which sends nothing.
    pub(super) fn changes_nothing(&self) -> bool {
        self.changes.is_empty()
            && self.foreign_chunks.is_empty()
            && self.difference.as_ref().is_some_and(|difference| difference.is_empty())
    }
}

impl WriteSpec {
    pub(crate) fn new(model: &'static EntityModel, key: PrimaryKey, kind: WriteKind) -> Self {
        Self {
            model,
            key,
            split: KeySplit::default(),
            kind,
            condition: None,
            expected_version: None,
            returning: None,
            exactly_once: false,
            stamp_seed: None,
        }
    }

    /// A write to the entity whose key was rendered from these values.
    pub(crate) fn by_parts(
        model: &'static EntityModel,
        key: PrimaryKey,
        parts: PartSource<'_>,
        kind: WriteKind,
    ) -> Self {
        Self { split: key.borrowed().split_by(model.design, parts), ..Self::new(model, key, kind) }
    }

    /// Whether `BatchWriteItem` can take the write: it is to one item, has no condition, and needs no read.
    pub(crate) fn is_batchable(&self) -> bool {
        let is_unconditional = match self.kind {
            WriteKind::Put(mode, _) => matches!(mode, PutMode::Upsert) && self.model.created_at.is_none(),
            WriteKind::Delete => self.split.is_empty(),
            _ => false,
        };
        is_unconditional
            && !self.model.is_chunked()
            && self.model.design.uniques.is_empty()
            && self.condition.is_none()
            && self.expected_version.is_none()
            && !self.exactly_once
    }

    /// Whether the write is batchable, complete and below the size limit, so that planning it cannot fail.
    pub(crate) fn is_surely_valid(&self) -> bool {
        let is_ready = |entity: &EncodedEntity| {
            entity.unfinished.is_none() && entity.expiry.is_none() && is_surely_small(self.model, entity.head.0.len())
        };
        self.is_batchable() && if let WriteKind::Put(_, entity) = &self.kind { is_ready(entity) } else { true }
    }

    /// Whether sending the write again cannot apply it twice. A check of the version ensures that by itself.
    pub(crate) fn is_idempotent(&self) -> bool {
        let builds_on_itself = match &self.kind {
            WriteKind::Update(update) => {
                self.model.version.is_some() || !update.changes.iter().all(|change| change.action.is_idempotent())
            }
            _ => false,
        };
        // A second attempt to return the old entity would return what the first attempt wrote.
        self.expected_version.is_some() || !builds_on_itself && self.returning != Some(ReturnValues::Old)
    }

    /// Whether these steps of the write are sent as one plain operation, and not as a transaction.
    pub(crate) fn is_single_operation(&self, steps: &[Step<'_>]) -> bool {
        matches!(steps, [only] if only.writes()) && !self.exactly_once
    }

    /// The read that gives the planner what it asked for.
    pub(crate) fn get_spec_for(&self, scope: ReadScope) -> GetSpec {
        let projection =
            if scope == ReadScope::Head { Projection::head(self.model) } else { Projection::whole(self.model) };
        GetSpec::consistent(projection, self.key.clone(), self.split.clone())
    }

    /// Names the entity and its key, for a message.
    pub(crate) fn subject(&self) -> String {
        format!("{} {}", self.model.design.name, self.key)
    }
}
