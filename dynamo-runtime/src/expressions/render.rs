//! Expressions as text. Every name and value goes by a placeholder, so that none is ever syntax.

use super::{Action, Change, Comparator, Expr, Function, Route, Step, Term};
use crate::codec::wire::{Json, Value};

/// The names and values of one request's expressions. `#n0` and `:v0` are the first of each.
#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    pub names: Vec<String>,
    pub values: Vec<Json>,
    /// For people: names and values stand in the text.
    is_inline: bool,
}

impl Placeholders {
    pub(crate) fn inline() -> Self {
        Self { is_inline: true, ..Self::default() }
    }

    /// Each name, after its placeholder.
    pub(crate) fn named(&self) -> impl Iterator<Item = (String, &str)> {
        self.names.iter().enumerate().map(|(position, name)| (numbered("#n", position), name.as_str()))
    }

    /// Each value, after its placeholder.
    pub(crate) fn valued(&self) -> impl Iterator<Item = (String, &Json)> {
        self.values.iter().enumerate().map(|(position, value)| (numbered(":v", position), value))
    }

    pub(crate) fn name(&mut self, name: &str) -> String {
        self.text(|text| text.name(name))
    }

    pub(crate) fn route(&mut self, route: &Route) -> String {
        self.text(|text| text.route(route))
    }

    pub(crate) fn condition(&mut self, expr: &Expr) -> String {
        self.text(|text| text.condition(expr))
    }

    /// The condition that all of these hold, which is so of none.
    pub(crate) fn conjunction(&mut self, all: &[&Expr]) -> String {
        match all {
            [] => self.condition(&Expr::TRUE),
            [only] => self.condition(only),
            _ if all.iter().any(|each| matches!(each, Expr::Constant(false))) => self.condition(&Expr::FALSE),
            _ => self.text(|text| text.conjunction(all.iter().copied())),
        }
    }

    pub(crate) fn update(&mut self, actions: &[Action]) -> String {
        self.text(|text| text.update(actions))
    }

    fn text(&mut self, write: impl for<'t, 'p> FnOnce(&'t mut Text<'p>) -> &'t mut Text<'p>) -> String {
        let mut text = Text { placeholders: self, out: String::with_capacity(64) };
        write(&mut text);
        text.out
    }
}

fn numbered(prefix: &str, position: usize) -> String {
    [prefix, itoa::Buffer::new().format(position)].concat()
}

/// An expression that is being written.
struct Text<'p> {
    placeholders: &'p mut Placeholders,
    out: String,
}

impl Text<'_> {
    fn push(&mut self, syntax: &str) -> &mut Self {
        self.out.push_str(syntax);
        self
    }

    fn number(&mut self, number: usize) -> &mut Self {
        self.push(itoa::Buffer::new().format(number))
    }

    fn list<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        separator: &str,
        write: fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, each) in all.into_iter().enumerate() {
            write(if position > 0 { self.push(separator) } else { self }, each);
        }
        self
    }

    fn name(&mut self, name: &str) -> &mut Self {
        if self.placeholders.is_inline {
            let quote = if name.chars().all(|char| char.is_alphanumeric() || char == '_') { "" } else { "`" };
            return self.push(quote).push(name).push(quote);
        }
        let names = &mut self.placeholders.names;
        let position = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        });
        self.push("#n").number(position)
    }

    fn value(&mut self, value: Json) -> &mut Self {
        if self.placeholders.is_inline {
            return self.push(&format!("{value:?}"));
        }
        let position = self.placeholders.values.len();
        self.placeholders.values.push(value);
        self.push(":v").number(position)
    }

    fn route(&mut self, route: &Route) -> &mut Self {
        for (position, step) in route.steps.iter().enumerate() {
            match step {
                Step::Name(name) if position == 0 => self.name(name),
                Step::Name(name) => self.push(".").name(name),
                Step::Index(index) => self.push("[").number(*index).push("]"),
            };
        }
        self
    }

    fn term(&mut self, term: &Term) -> &mut Self {
        match term {
            Term::Path(route) => self.route(route),
            Term::Size(route) => self.push("size(").route(route).push(")"),
            Term::Value(value) => self.value(value.clone()),
        }
    }

    /// DynamoDB refuses parentheses that are not needed twice over, so these come only where they bind.
    fn condition(&mut self, expr: &Expr) -> &mut Self {
        match expr {
            Expr::Constant(holds) => {
                let joint = if *holds { ") OR" } else { ") AND" };
                self.push("attribute_exists(")
                    .name("any")
                    .push(joint)
                    .push(" attribute_not_exists(")
                    .name("any")
                    .push(")")
            }
            Expr::Compare(left, comparator, right) => {
                self.term(left).push(" ").push(comparator.symbol()).push(" ").term(right)
            }
            Expr::Between(term, low, high) => {
                self.term(term).push(" BETWEEN ").value(low.clone()).push(" AND ").value(high.clone())
            }
            Expr::In(route, values) => {
                self.route(route).push(" IN (").list(values.iter().cloned(), ",", Self::value).push(")")
            }
            Expr::Exists(route) => self.push("attribute_exists(").route(route).push(")"),
            Expr::Call(function, route, argument) => {
                self.push(function.name()).push("(").route(route).push(", ").value(argument.clone()).push(")")
            }
            Expr::Not(inner) => match &**inner {
                Expr::Exists(route) => self.push("attribute_not_exists(").route(route).push(")"),
                Expr::Compare(left, Comparator::Equal, right) => self.term(left).push(" <> ").term(right),
                Expr::Call(..) => self.push("NOT ").condition(inner),
                _ => self.push("NOT (").condition(inner).push(")"),
            },
            Expr::All(all) => self.conjunction(all),
            Expr::Any(any) => self.list(any, " OR ", Self::condition),
        }
    }

    fn conjunction<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> &mut Self {
        self.list(all, " AND ", |text, each| match each {
            Expr::Any(_) => text.push("(").condition(each).push(")"),
            _ => text.condition(each),
        })
    }

    fn update(&mut self, actions: &[Action]) -> &mut Self {
        let of = |keyword| actions.iter().filter(move |action| action.keyword() == keyword);
        for keyword in [Keyword::Set, Keyword::Remove, Keyword::Add, Keyword::Delete] {
            if of(keyword).next().is_some() {
                self.out.extend((!self.out.is_empty()).then_some(' '));
                self.push(["SET ", "REMOVE ", "ADD ", "DELETE "][keyword as usize]).list(
                    of(keyword),
                    ", ",
                    Self::action,
                );
            }
        }
        self
    }

    fn action(&mut self, action: &Action) -> &mut Self {
        let (route, empty) = (&action.route, || Json::of(Value::List(&[])));
        self.route(route);
        match &action.change {
            Change::Set(None) => self,
            Change::Set(Some(value)) => self.push(" = ").value(value.clone()),
            Change::SetIfAbsent(value) => self.push(" = ").or_else(route, value.clone()),
            Change::Copy(from) => self.push(" = ").route(from),
            Change::AddInteger(amount, _) if action.keyword() == Keyword::Set => {
                self.push(" = ").or_else(route, Json::integer(0)).push(" + ").value(Json::integer(*amount))
            }
            Change::AddInteger(amount, _) => self.push(" ").value(Json::integer(*amount)),
            Change::AddFloat(amount, _) => self.push(" ").value(Json::of(Value::Number(&amount.to_string()))),
            Change::Append(list) => {
                self.push(" = list_append(").or_else(route, empty()).push(", ").value(list.clone()).push(")")
            }
            Change::Prepend(list) => {
                self.push(" = list_append(").value(list.clone()).push(", ").or_else(route, empty()).push(")")
            }
            Change::AddMembers(members) | Change::RemoveMembers(members) => self.push(" ").value(members.clone()),
        }
    }

    fn or_else(&mut self, route: &Route, value: Json) -> &mut Self {
        self.push("if_not_exists(").route(route).push(", ").value(value).push(")")
    }
}

/// A clause of an update expression.
#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Set,
    Remove,
    Add,
    Delete,
}

impl Action {
    fn keyword(&self) -> Keyword {
        match self.change {
            Change::Set(None) => Keyword::Remove,
            // The service documents `ADD` for top-level attributes alone.
            Change::AddInteger(..) if self.route.steps.len() > 1 => Keyword::Set,
            Change::AddInteger(..) | Change::AddFloat(..) | Change::AddMembers(_) => Keyword::Add,
            Change::RemoveMembers(_) => Keyword::Delete,
            Change::Set(_) | Change::SetIfAbsent(_) | Change::Copy(_) | Change::Append(_) | Change::Prepend(_) => {
                Keyword::Set
            }
        }
    }
}

impl Comparator {
    fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

impl Function {
    fn name(self) -> &'static str {
        match self {
            Self::BeginsWith => "begins_with",
            Self::Contains => "contains",
            Self::AttributeType => "attribute_type",
        }
    }
}
