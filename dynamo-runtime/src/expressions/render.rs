//! Expressions as text. Every name and value goes by a placeholder, so that none is ever syntax.

use std::fmt::Write as _;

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
        if self.is_inline {
            let is_plain = name.chars().all(|char| char.is_alphanumeric() || char == '_');
            return if is_plain { name.to_owned() } else { format!("`{name}`") };
        }
        let position = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        numbered("#n", position)
    }

    fn value(&mut self, value: &Json) -> String {
        if self.is_inline {
            return format!("{value:?}");
        }
        self.values.push(value.clone());
        numbered(":v", self.values.len() - 1)
    }

    pub(crate) fn route(&mut self, route: &Route) -> String {
        let mut text = String::new();
        for step in &route.steps {
            match step {
                Step::Name(name) if text.is_empty() => text = self.name(name),
                Step::Name(name) => text.extend([".", &self.name(name)]),
                Step::Index(position) => drop(write!(text, "[{position}]")),
            }
        }
        text
    }

    fn term(&mut self, term: &Term) -> String {
        match term {
            Term::Path(route) => self.route(route),
            Term::Size(route) => format!("size({})", self.route(route)),
            Term::Value(value) => self.value(value),
        }
    }

    /// DynamoDB refuses parentheses that are not needed twice over, so these come only where they bind.
    pub(crate) fn condition(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Constant(holds) => {
                let any = self.name("any");
                format!("attribute_exists({any}) {} attribute_not_exists({any})", if *holds { "OR" } else { "AND" })
            }
            Expr::Compare(left, comparator, right) => {
                [self.term(left).as_str(), comparator.symbol(), &self.term(right)].join(" ")
            }
            Expr::Between(term, low, high) => {
                format!("{} BETWEEN {} AND {}", self.term(term), self.value(low), self.value(high))
            }
            Expr::In(route, values) => {
                let route = self.route(route);
                format!("{route} IN ({})", values.iter().map(|value| self.value(value)).collect::<Vec<_>>().join(","))
            }
            Expr::Exists(route) => format!("attribute_exists({})", self.route(route)),
            Expr::Call(function, route, argument) => {
                format!("{}({}, {})", function.name(), self.route(route), self.value(argument))
            }
            Expr::Not(inner) => match &**inner {
                Expr::Exists(route) => format!("attribute_not_exists({})", self.route(route)),
                Expr::Compare(left, Comparator::Equal, right) => format!("{} <> {}", self.term(left), self.term(right)),
                Expr::Call(..) => format!("NOT {}", self.condition(inner)),
                _ => format!("NOT ({})", self.condition(inner)),
            },
            Expr::All(all) => self.conjunction(all),
            Expr::Any(any) => any.iter().map(|each| self.condition(each)).collect::<Vec<_>>().join(" OR "),
        }
    }

    fn conjunction(&mut self, all: &[Expr]) -> String {
        let operand = |each| match (each, self.condition(each)) {
            (&Expr::Any(_), text) => format!("({text})"),
            (_, text) => text,
        };
        all.iter().map(operand).collect::<Vec<_>>().join(" AND ")
    }

    pub(crate) fn update(&mut self, actions: &[Action]) -> String {
        let mut clauses = ["SET", "REMOVE", "ADD", "DELETE"].map(|keyword| (keyword, Vec::new()));
        let [set, remove, add, delete] = &mut clauses;
        for Action { route, change } in actions {
            let path = self.route(route);
            let or_else = |this: &mut Self, value| format!("if_not_exists({path}, {})", this.value(&Json::of(value)));
            match change {
                Change::Set(None) => remove.1.push(path),
                Change::Set(Some(value)) => set.1.push([path, self.value(value)].join(" = ")),
                Change::SetIfAbsent(value) => {
                    set.1.push(format!("{path} = if_not_exists({path}, {})", self.value(value)));
                }
                Change::Copy(from) => set.1.push(format!("{path} = {}", self.route(from))),
                // The service documents `ADD` for top-level attributes alone.
                Change::AddInteger(amount, _) if route.steps.len() > 1 => {
                    set.1.push(format!(
                        "{path} = {} + {}",
                        or_else(self, Value::Number("0")),
                        self.value(&Json::integer(*amount))
                    ));
                }
                Change::AddInteger(amount, _) => add.1.push(format!("{path} {}", self.value(&Json::integer(*amount)))),
                Change::AddFloat(amount, _) => {
                    add.1.push(format!("{path} {}", self.value(&Json::of(Value::Number(&amount.to_string())))));
                }
                Change::Append(list) => set.1.push(format!(
                    "{path} = list_append({}, {})",
                    or_else(self, Value::List(&[])),
                    self.value(list)
                )),
                Change::Prepend(list) => set.1.push(format!(
                    "{path} = list_append({}, {})",
                    self.value(list),
                    or_else(self, Value::List(&[]))
                )),
                Change::AddMembers(members) => add.1.push(format!("{path} {}", self.value(members))),
                Change::RemoveMembers(members) => delete.1.push(format!("{path} {}", self.value(members))),
            }
        }
        let used = clauses.iter().filter(|(_, actions)| !actions.is_empty());
        used.map(|(keyword, actions)| [*keyword, &actions.join(", ")].join(" ")).collect::<Vec<_>>().join(" ")
    }
}

fn numbered(prefix: &str, position: usize) -> String {
    [prefix, itoa::Buffer::new().format(position)].concat()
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
