//! A write to one item, and the reason for each of its conditions.

use std::borrow::Cow;

use bumpalo::Bump;

use super::{KnownState, WriteSpec};
use crate::design::{ItemKind, PrimaryKeySchema};
use crate::expressions::{Action, Bounds, Expr};
use crate::keys::PrimaryKey;
use crate::mapping::{check_item_size, is_surely_small};
use crate::plan::{ExpressionKind, Operation, Parameters};
use crate::value::{Attributes, AttributesRef, EncodedItem};
use crate::{Error, Result};

/// One operation of a plan: a write to one item, or a check of it.
#[derive(Debug)]
pub(crate) struct Step<'w> {
    pub item: ItemKind,
    pub key: Cow<'w, PrimaryKey>,
    pub(super) write: ItemWrite<'w>,
    /// The guards are kept sorted by their reasons.
    pub(super) guards: Vec<Guard>,
}

#[derive(Debug)]
pub(super) enum ItemWrite<'w> {
    Put(Cow<'w, EncodedItem>),
    Update(Vec<Action>),
    Delete,
    Check,
}

/// One of the conditions that together are a step's condition expression.
#[derive(Debug)]
pub(super) struct Guard {
    pub reason: GuardReason,
    pub condition: Expr,
    /// For a `when` that the condition only implies, a condition without which the `when` is sure to fail.
    necessary: Option<Expr>,
}

impl Guard {
    pub(super) fn new(reason: GuardReason, condition: Expr) -> Self {
        Self { reason, condition, necessary: None }
    }

    /// What it means that the guard fails for an item.
    fn reason_for(&self, item: &Attributes) -> GuardReason {
        let is_ruled_out = self.necessary.as_ref().is_some_and(|necessary| !necessary.holds(item));
        if is_ruled_out { GuardReason::CallersCondition } else { self.reason.clone() }
    }
}

/// What it means that a guard fails. Where several fail, the one that comes first here is reported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GuardReason {
    EntityMissing,
    EntityExists,
    VersionDiffers,
    /// A flattened enum is stored as another variant than the one that `save_changes` started from.
    OtherVariant,
    /// The plan assumed something that is not so. Another plan, made from what is stored, may succeed.
    StalePlan,
    /// The old marker of the unique value at this position belongs to another entity.
    ForeignMarker(usize),
    CallersCondition,
    /// There is no chunk, map or element of this name to write into.
    NoPlace(String),
    /// The number at this path would leave the range of its type.
    OutOfRange(String),
    /// A time is in the wrong unit, as this says.
    WrongUnit(String),
    /// Another entity has the unique value at this position.
    UniqueTaken(usize),
}

impl GuardReason {
    pub(crate) fn error(&self, write: &WriteSpec) -> Error {
        let subject = write.subject();
        let design = write.model.design;
        let version = write.expected_version.as_deref().unwrap_or("?");
        match self {
            Self::EntityMissing => error!(NotFound, "{subject} does not exist"),
            Self::EntityExists => error!(AlreadyExists, "{subject} already exists"),
            Self::VersionDiffers => error!(VersionConflict, "{subject} is not at version {version}"),
            Self::OtherVariant => error!(VersionConflict, "{subject} has changed to another variant since it was read"),
            Self::WrongUnit(why) => error!(InvalidValue, "{subject} cannot be stored: {why}"),
            Self::StalePlan | Self::ForeignMarker(_) => error!(Contended, "other writers kept changing {subject}"),
            Self::CallersCondition => error!(ConditionFailed, "the condition on {subject} does not hold"),
            Self::NoPlace(place) => error!(NotFound, "{subject} has no `{place}` to write into"),
            Self::OutOfRange(path) => error!(OutOfRange, "`{path}` of {subject} would leave the range of its type"),
            Self::UniqueTaken(unique) => {
                let value =
                    format!("`{}` (\"{}\")", design.uniques[*unique].accessor, design.uniques[*unique].key.source);
                error!(UniqueTaken, "another {} has the value of {value} that {subject} asks for", design.name)
            }
        }
    }
}

impl Step<'_> {
    /// Adds a guard, unless it always holds or the step requires the entity to exist already.
    pub(super) fn guard(&mut self, reason: GuardReason, condition: Expr) {
        let is_repeated =
            reason == GuardReason::EntityMissing && self.guards.iter().any(|guard| guard.reason == reason);
        if !is_repeated && !matches!(condition, Expr::Constant(true)) {
            self.insert_guard(Guard::new(reason, condition));
        }
    }

    /// Adds a guard for a `when` that DynamoDB cannot always decide. Where it fails, the client has to.
    pub(super) fn guard_undecided(&mut self, bounds: Bounds) {
        let necessary = Some(bounds.necessary().clone());
        self.insert_guard(Guard { reason: GuardReason::StalePlan, condition: bounds.sufficient, necessary });
    }

    fn insert_guard(&mut self, guard: Guard) {
        self.guards.insert(self.guards.partition_point(|other| other.reason <= guard.reason), guard);
    }

    pub(super) fn add_action(&mut self, action: Action) {
        match &mut self.write {
            ItemWrite::Update(actions) => actions.push(action),
            write => *write = ItemWrite::Update(vec![action]),
        }
    }

    pub(super) fn actions(&self) -> &[Action] {
        if let ItemWrite::Update(actions) = &self.write { actions } else { &[] }
    }

    pub(super) fn writes(&self) -> bool {
        !matches!(self.write, ItemWrite::Check)
    }

    /// Whether the step takes something for granted that another plan would not need.
    pub(crate) fn assumes_something(&self) -> bool {
        self.guards.iter().any(|guard| guard.reason == GuardReason::StalePlan)
    }

    /// Whether the step would be refused for that reason.
    pub(crate) fn is_stale(&self, known: &KnownState) -> bool {
        self.assumes_something() && self.failing_guard(known.item(self.item)) == Some(GuardReason::StalePlan)
    }

    /// The reason of the first guard that does not hold for an item.
    pub(super) fn failing_guard(&self, item: &Attributes) -> Option<GuardReason> {
        self.guards.iter().filter(|guard| !guard.condition.holds(item)).map(|guard| guard.reason_for(item)).min()
    }

    /// Why the service refused the step, given the item that it returned. Where every guard seems to hold, the service
    /// has judged the caller's condition otherwise than this crate does.
    pub(crate) fn reason_for_refusal(&self, item: &Attributes) -> GuardReason {
        let callers = || {
            self.guards
                .iter()
                .map(|guard| &guard.reason)
                .find(|reason| **reason == GuardReason::CallersCondition)
                .cloned()
        };
        self.failing_guard(item).or_else(callers).unwrap_or(GuardReason::StalePlan)
    }

    /// Fills in the parameters of the step as an action of a transaction, where an update that changes nothing has to be
    /// a check.
    pub(crate) fn action_parameters<'a>(&'a self, call: Parameters<'a>, schema: PrimaryKeySchema) -> Parameters<'a> {
        let action = self.parameters(call, schema);
        let is_check = matches!(&self.write, ItemWrite::Update(actions) if actions.is_empty());
        if is_check { Parameters { operation: Operation::Check, ..action } } else { action }
    }

    /// Fills in the parameters of the step's operation.
    pub(crate) fn parameters<'a>(&'a self, mut call: Parameters<'a>, schema: PrimaryKeySchema) -> Parameters<'a> {
        call.operation = match &self.write {
            ItemWrite::Put(_) => Operation::Put,
            ItemWrite::Update(_) => Operation::Update,
            ItemWrite::Delete => Operation::Delete,
            ItemWrite::Check => Operation::Check,
        };
        match &self.write {
            ItemWrite::Put(item) => call.item = Some(item),
            _ => call.key = self.key.attributes(schema).collect(),
        }
        if !self.actions().is_empty() {
            call.expressions.push((ExpressionKind::Update, call.placeholders.update(self.actions())));
        }
        if !self.guards.is_empty() || call.operation == Operation::Check {
            let conditions: Vec<_> = self.guards.iter().map(|guard| &guard.condition).collect();
            call.expressions.push((ExpressionKind::Condition, call.placeholders.conjunction(&conditions)));
        }
        call
    }

    /// Lends the attributes that the item is sure to have after the step.
    pub(crate) fn with_written<R>(&self, borrower: impl FnOnce(AttributesRef<'_>) -> R) -> R {
        let arena = Bump::new();
        if let ItemWrite::Put(item) = &self.write {
            return borrower(item.parse(&arena));
        }
        let written =
            self.actions().iter().filter_map(|action| action.path.attribute_name().zip(action.kind.written_value()));
        borrower(AttributesRef(&written.map(|(name, value)| (name, value.borrow(&arena))).collect::<Vec<_>>()))
    }

    /// A quick upper bound on the size of those attributes. JSON is never shorter than the item that it spells.
    pub(crate) fn size_bound(&self) -> usize {
        if let ItemWrite::Put(item) = &self.write { item.0.len() } else { self.with_written(|written| written.size()) }
    }

    pub(super) fn check_size(&self, write: &WriteSpec) -> Result<()> {
        if is_surely_small(write.model, self.size_bound()) {
            return Ok(());
        }
        self.with_written(|item| check_item_size(write.model, item, &self.subject(write)))
    }

    /// Names the item, for a message.
    pub(crate) fn subject(&self, write: &WriteSpec) -> String {
        match self.item {
            ItemKind::Chunk(at) => format!("the chunk `{}` of {}", write.model.chunk_field(at).name, write.subject()),
            _ => write.subject(),
        }
    }

    pub(super) fn into_owned(self) -> Step<'static> {
        let write = match self.write {
            ItemWrite::Put(item) => ItemWrite::Put(Cow::Owned(item.into_owned())),
            ItemWrite::Update(actions) => ItemWrite::Update(actions),
            ItemWrite::Delete => ItemWrite::Delete,
            ItemWrite::Check => ItemWrite::Check,
        };
        Step { item: self.item, key: Cow::Owned(self.key.into_owned()), write, guards: self.guards }
    }
}
