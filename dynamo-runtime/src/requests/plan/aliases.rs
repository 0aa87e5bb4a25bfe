//! Fields that may be stored under an older name, which is a serde `alias`.
//!
//! serde refuses an item that has a field under two names, so a write to the field removes the others.
//! An action that builds on the stored value must not miss one that is under an older name.

use bumpalo::Bump;

use super::inputs::given;
use super::{Cause, Planned, Planner, Target};
use crate::Result;
use crate::codec::wire::{Attributes, Json};
use crate::expressions::{Action, Change, Expr, Route, Step};
use crate::requests::Draft;

impl Planner<'_, '_> {
    /// For one of the head's fields, whose actions DynamoDB carries out.
    pub(super) fn drop_aliases(&mut self, actions: &[Action], field: usize) -> Planned {
        let has = |name| self.stored.is_some_and(|found| found.head.get(name).is_some());
        let aliases = self.model.field(field).aliases;
        if given(actions, field).is_some() || aliases.iter().copied().any(has) {
            return self.remove_aliases(field);
        }
        for alias in aliases {
            self.guard_head(Cause::Stale, Expr::missing(Route::attribute(*alias)));
        }
        Ok(())
    }

    pub(super) fn remove_aliases(&mut self, field: usize) -> Planned {
        for alias in self.model.field(field).aliases {
            self.step(Target::Head)?.act(Action::set(Route::attribute(*alias), None));
        }
        Ok(())
    }

    /// For a field of a chunk or of a nested document. Returns the action that is left to do.
    pub(super) fn leave_inner_aliases(&mut self, target: Target, mut action: Action) -> Planned<Action> {
        let route = action.route.clone();
        for (_, alias) in self.draft.inner_aliases().filter(|(of, _)| **of == route) {
            if !matches!(action.change, Change::Set(_) | Change::Copy(_)) {
                if !self.has_read(target.need()) || alias.find(self.item(target)?).is_none() {
                    self.guard(target, Cause::Stale, Expr::missing(alias))?;
                    continue;
                }
                let item = self.item(target)?;
                self.pin(target, item, alias.clone())?;
                action.change = Change::Set(self.result(&Action { route: alias.clone(), ..action.clone() }, item)?);
            }
            self.step(target)?.act(Action::set(alias, None));
        }
        Ok(action)
    }

    /// The head, with each nested value that an action ends in under its current name.
    pub(super) fn without_inner_aliases<'a>(&self, head: Attributes<'a>, arena: &'a Bump) -> Result<Attributes<'a>> {
        let moves =
            self.draft.inner_aliases().filter(|(route, _)| route.chunk.is_none()).filter_map(|(route, alias)| {
                Some([Action::set(route.clone(), Some(Json::of(alias.find(head)?))), Action::set(alias, None)])
            });
        Action::apply(&moves.flatten().collect::<Vec<_>>(), head, arena)
    }
}

impl Draft {
    /// The route of each inner field that has an older name, and the route by that name.
    fn inner_aliases(&self) -> impl Iterator<Item = (&Route, Route)> {
        self.inner_fields.iter().flat_map(|(route, field)| {
            field.aliases.iter().map(move |alias| {
                let mut older = route.clone();
                older.steps.pop();
                older.steps.push(Step::Name((*alias).into()));
                (route, older)
            })
        })
    }
}
