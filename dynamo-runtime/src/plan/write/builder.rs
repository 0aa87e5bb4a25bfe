//! A plan that is being made: what is known of the stored entity, and the steps and guards so far.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::step::ItemWrite;
use super::{GuardReason, KnownState, ReadScope, Step, WriteKind, WriteSpec};
use super::{conditions, key_split};
use crate::design::{ItemKind, ZeroTtl};
use crate::expressions::{Action, Comparator, DocumentPath, Expr};
use crate::keys::time::WallTime;
use crate::mapping::{DecodeBuffers, EntityModel, Location, StoredEntity, earliest_expiry};
use crate::value::{Attributes, Value};
use crate::{Error, Result};

/// Why planning stopped without a plan.
#[derive(Debug)]
pub(crate) enum PlanStop {
    NeedsRead(ReadScope),
    Failed(Error),
}

impl From<Error> for PlanStop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Planning<T = ()> = Result<T, PlanStop>;

/// `'w` is the lifetime of the write, which the steps borrow from, and `'k` is that of the known state.
pub(super) struct PlanBuilder<'w, 'k> {
    pub write: &'w WriteSpec,
    pub model: &'static EntityModel,
    pub now: WallTime,
    pub known: &'k KnownState,
    /// The known entity, if one has been read. It may have expired.
    pub stored: Option<StoredEntity<'k>>,
    pub steps: Vec<Step<'w>>,
}

/// What is known. Each of these stops the planning where it needs more than has been read.
impl<'w, 'k> PlanBuilder<'w, 'k> {
    pub(super) fn new(write: &'w WriteSpec, now: WallTime, known: &'k KnownState, buffers: &'k DecodeBuffers) -> Self {
        Self { write, model: write.model, now, known, stored: known.entity(write.model, buffers), steps: Vec::new() }
    }

    pub(super) fn has_read(&self, scope: ReadScope) -> bool {
        self.known.scope.is_some_and(|read| read >= scope || !self.model.is_chunked())
    }

    /// The stored entity, whether or not it has expired.
    pub(super) fn known_entity(&self, scope: ReadScope) -> Planning<Option<StoredEntity<'k>>> {
        if self.has_read(scope) { Ok(self.stored) } else { Err(PlanStop::NeedsRead(scope)) }
    }

    /// The stored entity, unless it has expired.
    pub(super) fn live_entity(&self, scope: ReadScope) -> Planning<Option<StoredEntity<'k>>> {
        Ok(self.known_entity(scope)?.filter(|stored| !self.model.is_expired(stored.head, self.now)))
    }

    /// The stored entity, without which the write fails.
    pub(super) fn required_entity(&self, scope: ReadScope) -> Planning<StoredEntity<'k>> {
        self.live_entity(scope)?.ok_or_else(|| GuardReason::EntityMissing.error(self.write).into())
    }

    /// One item of the stored entity, without which the write fails. A missing chunk has no attributes.
    pub(super) fn required_item(&self, item: ItemKind) -> Planning<&'k Attributes> {
        self.required_entity(ReadScope::showing(item)).map(|_| self.known.item(item))
    }

    /// The error for a guard that the known entity fails. If there is no entity, or it has another version, that comes
    /// first, as it would from the service.
    pub(super) fn refused(&self, reason: GuardReason) -> Error {
        let head = self.steps.iter().find(|step| step.item == ItemKind::Head);
        let earlier = head.and_then(|step| step.failing_guard(self.known.item(ItemKind::Head)));
        let reason = earlier.filter(|earlier| *earlier < GuardReason::StalePlan).unwrap_or(reason);
        let stored = self.stored.filter(|stored| !self.model.is_expired(stored.head, self.now));
        reason.error(self.write).with_stored(stored.map(|stored| stored.head.copied()))
    }

    /// The error for a change to a value in a map or a list that the known entity does not have.
    pub(super) fn no_place(&self, path: &DocumentPath) -> Error {
        self.overridden(GuardReason::NoPlace(path.to_string()).error(self.write))
    }

    /// The error for an action that cannot be applied to the stored item. If the version or the caller's condition
    /// fails too, that comes first, as it would from the service.
    pub(super) fn action_error(&self, error: Error) -> Error {
        self.overridden(if self.stored.is_some() {
            error.prefixed(format_args!("{}: ", self.write.subject()))
        } else {
            error
        })
    }

    fn overridden(&self, error: Error) -> Error {
        let Some(stored) = self.stored else { return error };
        let mut callers = Self { steps: Vec::new(), ..*self };
        if let Err(PlanStop::Failed(error)) = conditions::plan(&mut callers) {
            return error;
        }
        let head = callers.steps.iter().find(|step| step.item == ItemKind::Head);
        let reason = head.and_then(|step| step.failing_guard(self.known.item(ItemKind::Head)));
        let error = reason.map_or(error, |reason| reason.error(self.write));
        error.with_stored(Some(stored.head.copied()))
    }
}

/// Steps and guards.
impl<'w> PlanBuilder<'w, '_> {
    /// The step on the head or on a chunk. A step that is new only checks its item.
    pub(super) fn step(&mut self, item: ItemKind) -> Result<&mut Step<'w>> {
        let position = self.steps.iter().position(|step| step.item == item).unwrap_or(self.steps.len());
        if position == self.steps.len() {
            let key = match item {
                ItemKind::Chunk(chunk) => Cow::Owned(key_split::chunk_key(self, chunk)?),
                _ => Cow::Borrowed(&self.write.key),
            };
            self.steps.push(Step { item, key, write: ItemWrite::Check, guards: Vec::new() });
        }
        Ok(&mut self.steps[position])
    }

    /// Sets or removes a value in the item that its path is in.
    pub(super) fn assign(&mut self, path: DocumentPath, value: Option<Value>) -> Result<()> {
        self.step(path.item).map(|step| step.add_action(Action::assign(path, value)))
    }

    pub(super) fn guard(&mut self, item: ItemKind, reason: GuardReason, condition: Expr) -> Result<()> {
        self.step(item).map(|step| step.guard(reason, condition))
    }

    /// Records something that the plan takes to be true of the head. If it is not, the write is planned again.
    pub(super) fn assume(&mut self, condition: Expr) -> Result<()> {
        self.guard(ItemKind::Head, GuardReason::StalePlan, condition)
    }

    /// Makes the plan depend on the value that was read at a path, or on there being none.
    pub(super) fn require_unchanged(&mut self, path: DocumentPath) -> Result<()> {
        let value = path.find(self.known.item(path.item)).cloned();
        self.guard(path.item, GuardReason::StalePlan, Expr::is(path, value))
    }

    /// Makes the plan depend on as many of these values as the conditions of its steps have room for, the first first.
    pub(super) fn require_unchanged_within_limits(&mut self, paths: Vec<DocumentPath>) -> Result<()> {
        // Each takes up to two of an expression's 300 operators, and up to 32 of its 4,096 bytes.
        const MOST_COMPARISONS: usize = 110;
        let mut used = BTreeMap::new();
        for path in paths {
            let guards = &self.step(path.item)?.guards;
            let used = used
                .entry(path.item)
                .or_insert_with(|| guards.iter().map(|guard| guard.condition.paths().len()).sum::<usize>());
            *used += 1;
            if *used <= MOST_COMPARISONS {
                self.require_unchanged(path)?;
            }
        }
        Ok(())
    }

    /// Makes the plan depend on the attributes that the head was read with, and on those that it may gain.
    pub(super) fn require_head_unchanged(&mut self) -> Result<()> {
        let stored = self.known.item(ItemKind::Head).keys().cloned();
        let names: BTreeSet<_> = stored.chain(self.model.attributes_of(ItemKind::Head).map(str::to_owned)).collect();
        let paths = names.into_iter().map(|name| DocumentPath::in_item(ItemKind::Head, name));
        self.require_unchanged_within_limits(paths.collect())
    }

    /// Makes the plan depend on one of the head's fields. Where the field was not read from its own attribute, that
    /// takes in every attribute that can stand in for it: its aliases, and the index keys that it is a part of.
    pub(super) fn require_field_unchanged(&mut self, position: usize) -> Result<()> {
        let field = self.model.field(position);
        let has_attribute = self.known.item(ItemKind::Head).contains_key(field.attribute)
            && self.model.form(position).location() != Location::KeysOnly;
        let index_keys = self.model.bindings.iter().filter(|binding| !binding.is_primary && binding.has_part(position));
        let index_keys = index_keys.filter(|_| self.model.is_recovered_from_keys(position));
        let stand_ins = field.aliases.iter().copied().chain(index_keys.map(|binding| binding.attribute.name));
        let mut names = stand_ins.filter(|_| !has_attribute).chain([field.attribute]);
        names.try_for_each(|name| self.require_unchanged(DocumentPath::attribute(name)))
    }

    /// Requires the entity to exist. With `or_create`, a missing entity is only a reason to plan again.
    pub(super) fn require_live(&mut self) -> Result<()> {
        let reason = if self.creates_if_missing() { GuardReason::StalePlan } else { GuardReason::EntityMissing };
        self.guard(ItemKind::Head, reason, self.is_live())
    }

    pub(super) fn creates_if_missing(&self) -> bool {
        matches!(&self.write.kind, WriteKind::Update(update) if update.or_create.is_some())
    }
}

/// Paths and conditions that many guards share.
impl PlanBuilder<'_, '_> {
    /// The path of the attribute of one of the head's fields.
    pub(super) fn field_path(&self, field: usize) -> DocumentPath {
        DocumentPath::attribute(self.model.field(field).attribute)
    }

    /// Holds where one of the head's fields has an attribute, under its name or under an alias.
    pub(super) fn has_attribute(&self, field: usize) -> Expr {
        let field = self.model.field(field);
        let names = [field.attribute].into_iter().chain(field.aliases.iter().copied());
        names.map(|name| Expr::Exists(DocumentPath::attribute(name))).fold(Expr::FALSE, Expr::or)
    }

    /// Holds where there is an item.
    pub(super) fn exists(&self) -> Expr {
        Expr::Exists(DocumentPath::attribute(self.model.design.table.primary.partition.name))
    }

    pub(super) fn is_expired(&self) -> Expr {
        let Some(path) = self.model.ttl.map(|ttl| self.field_path(ttl)) else { return Expr::FALSE };
        let (earliest, now) = (earliest_expiry(self.now), self.now.seconds());
        match self.model.design.zero_ttl {
            ZeroTtl::Expired => Expr::compare(path, Comparator::AtMost, Value::integer(now)),
            _ if earliest > now => Expr::FALSE,
            _ => Expr::Between(path, Value::integer(earliest), Value::integer(now)),
        }
    }

    /// Holds where there is an item that has not expired.
    pub(super) fn is_live(&self) -> Expr {
        self.exists().and(self.is_expired().not())
    }

    /// Holds where there is no item, or only an expired one.
    pub(super) fn is_vacant(&self) -> Expr {
        self.exists().not().or(self.is_expired())
    }
}
