//! Divides a filter between DynamoDB and the client.
//!
//! A filter saves no read units, so deciding it on the client costs only bytes. DynamoDB is sent a condition that is
//! sure to keep every match.

use crate::Result;
use crate::design::IndexDesign;
use crate::expressions::{Bounds, DocumentPath, Expr};
use crate::mapping::StoredEntity;
use crate::paths::{PathReader, Predicate};

#[derive(Clone)]
pub(crate) struct Filter {
    /// The filter expression.
    pub sent: Expr,
    /// The parts of the filter that the expression does not decide.
    undecided: Vec<Predicate>,
}

impl Filter {
    pub(super) const NONE: Self = Self { sent: Expr::TRUE, undecided: Vec::new() };

    pub(super) fn is_none(&self) -> bool {
        matches!(self.sent, Expr::Constant(true)) && self.undecided.is_empty()
    }

    pub(super) fn is_decided_by_server(&self) -> bool {
        self.undecided.is_empty()
    }

    /// Adds a filter for a read of the table or of an index.
    pub(super) fn add(&mut self, predicate: Predicate, index: Option<&IndexDesign>) -> Result<()> {
        let Some(reader) = predicate.readers().first().copied() else {
            self.sent = std::mem::replace(&mut self.sent, Expr::TRUE).and(predicate.bounds().sufficient);
            return Ok(());
        };
        let table = reader.last.form.model.design.table;
        let lacks = |path: &DocumentPath| {
            path.attribute_name().zip(index).is_some_and(|(name, index)| !index.projects(table, name))
        };
        let lacking = |reader: &PathReader| {
            let name = reader.last.path.attribute_name()?;
            let model = reader.last.form.model;
            match model.field_stored_as(name) {
                Some(field) => index?.lacking(table, model.field(field)).map(str::to_owned),
                None => lacks(&reader.last.path).then(|| name.to_owned()),
            }
        };
        if let Some((name, index)) = predicate.readers().into_iter().find_map(lacking).zip(index) {
            bail!(InvalidRequest, "the index {} does not project `{name}`, so it cannot be filtered by", index.name);
        }
        let mut bounds = predicate.bounds().within_limits();
        // DynamoDB refuses to test an alias that the index does not project.
        if bounds.necessary().paths().into_iter().any(lacks) {
            bounds = Bounds::UNKNOWN;
        }
        self.sent = std::mem::replace(&mut self.sent, Expr::TRUE).and(bounds.necessary().clone());
        self.undecided.extend((!bounds.is_exact()).then_some(predicate));
        Ok(())
    }

    /// The paths that the client has to see.
    pub(super) fn readers(&self) -> impl Iterator<Item = &PathReader> {
        self.undecided.iter().flat_map(Predicate::readers)
    }

    /// Whether an entity that the expression has kept is a match.
    #[inline]
    pub(super) fn keeps(&self, entity: StoredEntity<'_>) -> Result<bool> {
        self.undecided.iter().try_fold(true, |so_far, predicate| Ok(so_far && predicate.holds(entity)?))
    }
}
