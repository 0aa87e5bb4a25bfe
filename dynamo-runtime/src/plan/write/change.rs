//! One change that an update makes to a field, or to a value inside one.

use crate::Result;
use crate::design::{FieldRole, ItemKind, limits};
use crate::expressions::{Action, ActionKind, DocumentPath, Expr};
use crate::mapping::{EntityModel, StoredForm};
use crate::paths::{Level, PathReader};
use crate::value::{PathSegment, Value};

/// One action of an update, and what the planner has to know about the value that it changes.
#[derive(Clone, Debug)]
pub(crate) struct FieldChange {
    /// Its operand is a value as serde writes it, even where the attribute holds another form.
    pub action: Action,
    pub form: StoredForm,
    /// The position of the entity's own field that the path starts at, if the design has one for it.
    pub root_field: Option<usize>,
    /// How the value is read. The changes that the crate itself makes have none.
    pub reader: Option<PathReader>,
    /// How the value that is copied is read.
    pub source: Option<Box<PathReader>>,
    /// What must hold, for this type, for DynamoDB to apply the action as Rust would.
    pub precondition: Expr,
}

/// Refuses changes that DynamoDB would refuse, whatever is stored.
pub(super) fn check_changes(model: &EntityModel, changes: &[&FieldChange]) -> Result<()> {
    let entity = model.design.name;
    let field = |change: &FieldChange| change.root_field.map_or("", |field| model.field(field).name);
    // No action is shorter than `#n0, `.
    if changes.len() > limits::EXPRESSION_BYTES / 5 * (1 + model.design.chunks.len()) {
        bail!(TooLarge, "an update of {entity} has {} changes, which no expression holds", changes.len());
    }
    let mut changes = changes.to_vec();
    changes.sort_unstable_by_key(|change| &change.action.path);
    if let Some(pair) = changes.windows(2).find(|pair| pair[0].action.path.overlaps(&pair[1].action.path)) {
        bail!(
            InvalidRequest,
            "an update of {entity} changes a value in `{}` twice, which DynamoDB refuses",
            field(pair[0])
        );
    }
    match changes.iter().find(|change| change.action.path.segments.is_empty() && !change.action.kind.is_assignment()) {
        Some(change) => {
            bail!(InvalidRequest, "the chunk `{}` of {entity} can only be set or removed as a whole", field(change))
        }
        None => Ok(()),
    }
}

impl FieldChange {
    /// A change that the crate itself makes to one of the entity's own fields.
    pub(super) fn of_field(model: &'static EntityModel, field: usize, action: Action) -> Self {
        Self::new(action, model.form(field), Some(field))
    }

    pub(crate) fn new(action: Action, form: StoredForm, root_field: Option<usize>) -> Self {
        Self { action, form, root_field, reader: None, source: None, precondition: Expr::TRUE }
    }

    /// The value that the action builds on where the attribute is missing, unless DynamoDB starts from it by itself.
    pub(super) fn default(&self) -> Option<Value> {
        let level = self.reader.as_ref().map(|reader| &reader.last).filter(|level| level.has_default())?;
        // An `Option` that reads as a default of `Some` is not absent.
        let is_optional = self.form.field.is_some_and(|field| field.optional);
        let keeps_default = is_optional && matches!(self.action.kind, ActionKind::SetIfAbsent(_));
        let value = level.read_and_encode(None).filter(|_| keeps_default || self.action.kind.builds_on_stored())?;
        let is_implied = !keeps_default && [Value::EMPTY_LIST, Value::integer(0)].contains(&value);
        (value != Value::Null && !is_implied).then_some(value)
    }

    /// Each map or list around the value, the outermost first, with the step that the path takes into it.
    pub(super) fn enclosing(&self) -> impl Iterator<Item = (&Level, &PathSegment)> {
        let levels = self.reader.iter().flat_map(|reader| &reader.outer).filter(|level| !level.form.is_spread());
        levels.filter_map(|level| Some((level, self.action.path.segments.get(level.path.segments.len())?)))
    }

    /// Whether a read may find one of those maps or lists where DynamoDB finds none.
    pub(super) fn may_be_displaced(&self) -> bool {
        let has_stand_in = |level: &Level| level.has_default() || level.aliases().next().is_some();
        self.enclosing().any(|(level, _)| has_stand_in(level)) || self.action.path.list_index().is_some()
    }

    /// Whether the change is inside a flattened field, and writes a map's key that may not be text in Rust. serde
    /// buffers what it flattens, and reads the keys in a buffer only as text.
    pub(crate) fn may_not_survive_buffering(&self) -> bool {
        fn has_typed_key(value: &Value) -> bool {
            let is_typed = |name: &str| name.parse::<i128>().is_ok() || name.parse::<bool>().is_ok();
            match value {
                Value::List(elements) => elements.iter().any(has_typed_key),
                Value::Map(entries) => entries.iter().any(|(name, inner)| is_typed(name) || has_typed_key(inner)),
                _ => false,
            }
        }
        let is_flattened = |level: &Level| level.form.field.is_some_and(|field| field.role == FieldRole::Flattened);
        self.reader.iter().flat_map(|reader| &reader.outer).any(is_flattened)
            && has_typed_key(&self.operand().cloned().unwrap_or(Value::Null).wrapped_in(&self.action.path.segments))
    }

    fn operand(&self) -> Option<&Value> {
        if let ActionKind::SetIfAbsent(value) = &self.action.kind {
            Some(value)
        } else {
            self.action.kind.written_value()
        }
    }

    /// Whether the change is to the head's field at this position, or to something inside that field.
    pub(super) fn is_in_head_field(&self, field: usize) -> bool {
        self.root_field == Some(field) && self.action.path.item == ItemKind::Head
    }

    /// The paths under which the value may still be stored by an older name, if it is a field of a document or of a
    /// chunk, or an entry of a map. The aliases of the head's own fields are dealt with for the field as a whole.
    pub(super) fn inner_aliases(&self) -> impl Iterator<Item = DocumentPath> {
        let path = &self.action.path;
        let is_inner = !path.segments.is_empty() && (self.form.entity_field().is_none() || path.item != ItemKind::Head);
        // The changes that `save_changes` makes have no reader, and only those to a whole field have a field.
        let of_field = self.form.field.filter(|_| self.reader.is_none()).map_or(&[][..], |field| field.aliases);
        let of_reader = self.reader.iter().flat_map(|reader| reader.last.aliases());
        of_field.iter().map(|alias| path.sibling(alias)).chain(of_reader).filter(move |_| is_inner)
    }
}
