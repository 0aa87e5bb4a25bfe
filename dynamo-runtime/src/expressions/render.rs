//! Renders expressions as text. Every name and value is given a placeholder, so that none is ever taken for syntax.

use super::{Action, ActionKind, Comparator, DocumentPath, Expr, Function, Term};
use crate::design::ScalarType;
use crate::value::{PathSegment, Value};

/// The names and values of one request's expressions. `#n0` and `:v0` are the first of each.
#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    pub names: Vec<String>,
    pub values: Vec<Value>,
    /// Whether names and values are written into the text itself, for people to read.
    is_inline: bool,
}

impl Placeholders {
    pub(crate) fn inline() -> Self {
        Self { is_inline: true, ..Self::default() }
    }

    /// The entries of `ExpressionAttributeNames`.
    pub(crate) fn name_entries(&self) -> impl Iterator<Item = (String, &str)> {
        self.names.iter().enumerate().map(|(position, name)| (numbered("#n", position), name.as_str()))
    }

    /// The entries of `ExpressionAttributeValues`.
    pub(crate) fn value_entries(&self) -> impl Iterator<Item = (String, &Value)> {
        self.values.iter().enumerate().map(|(position, value)| (numbered(":v", position), value))
    }

    pub(crate) fn name(&mut self, name: &str) -> String {
        self.text(name, ExpressionWriter::name)
    }

    pub(crate) fn path(&mut self, path: &DocumentPath) -> String {
        self.text(path, ExpressionWriter::path)
    }

    pub(crate) fn condition(&mut self, expr: &Expr) -> String {
        self.text(expr, ExpressionWriter::condition)
    }

    /// The condition that all of these hold. With none, it always holds.
    pub(crate) fn conjunction(&mut self, all: &[&Expr]) -> String {
        match all {
            [] => self.condition(&Expr::TRUE),
            [only] => self.condition(only),
            _ if all.iter().any(|each| matches!(each, Expr::Constant(false))) => self.condition(&Expr::FALSE),
            _ => self.text(all.iter().copied(), ExpressionWriter::conjunction),
        }
    }

    pub(crate) fn update(&mut self, actions: &[Action]) -> String {
        self.text(actions, ExpressionWriter::update)
    }

    fn text<'p, T>(&'p mut self, subject: T, write: Writing<ExpressionWriter<'p>, T>) -> String {
        let mut text = ExpressionWriter { placeholders: self, out: String::with_capacity(64) };
        write(&mut text, subject);
        text.out
    }
}

fn numbered(prefix: &str, position: usize) -> String {
    [prefix, itoa::Buffer::new().format(position)].concat()
}

/// An expression that is being written.
struct ExpressionWriter<'p> {
    placeholders: &'p mut Placeholders,
    out: String,
}

/// A method of the writer `W` that writes one `T`.
type Writing<W, T> = fn(&mut W, T) -> &mut W;

impl ExpressionWriter<'_> {
    fn push(&mut self, syntax: &str) -> &mut Self {
        self.out.push_str(syntax);
        self
    }

    fn number(&mut self, number: usize) -> &mut Self {
        self.push(itoa::Buffer::new().format(number))
    }

    fn list<T>(&mut self, all: impl IntoIterator<Item = T>, separator: &str, write: Writing<Self, T>) -> &mut Self {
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

    fn value(&mut self, value: &Value) -> &mut Self {
        if self.placeholders.is_inline {
            return self.push(&format!("{value:?}"));
        }
        let position = self.placeholders.values.len();
        self.placeholders.values.push(value.clone());
        self.push(":v").number(position)
    }

    fn path(&mut self, path: &DocumentPath) -> &mut Self {
        for (position, segment) in path.segments.iter().enumerate() {
            match segment {
                PathSegment::Name(name) if position == 0 => self.name(name),
                PathSegment::Name(name) => self.push(".").name(name),
                PathSegment::Index(index) => self.push("[").number(*index).push("]"),
            };
        }
        self
    }

    fn term(&mut self, term: &Term) -> &mut Self {
        match term {
            Term::Path(path) => self.path(path),
            Term::Size(path) => self.push("size(").path(path).push(")"),
            Term::Value(value) => self.value(value),
        }
    }

    /// DynamoDB refuses doubled parentheses, so they are written only where precedence needs them.
    fn condition(&mut self, expr: &Expr) -> &mut Self {
        match expr {
            // DynamoDB has no `true` or `false`, so a constant is spelled as a tautology or a contradiction.
            Expr::Constant(holds) => {
                let joint = if *holds { ") OR" } else { ") AND" };
                self.push("attribute_exists(").name("any").push(joint);
                self.push(" attribute_not_exists(").name("any").push(")")
            }
            Expr::Compare(left, comparator, right) => {
                self.term(left).push(" ").push(comparator.symbol()).push(" ").term(right)
            }
            Expr::Between(path, low, high) => self.path(path).push(" BETWEEN ").value(low).push(" AND ").value(high),
            Expr::In(path, values) => self.path(path).push(" IN (").list(values, ",", Self::value).push(")"),
            Expr::Exists(path) => self.push("attribute_exists(").path(path).push(")"),
            Expr::Call(function, path, argument) => {
                self.push(function.name()).push("(").path(path).push(", ").value(argument).push(")")
            }
            Expr::Not(inner) => match &**inner {
                Expr::Exists(path) => self.push("attribute_not_exists(").path(path).push(")"),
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
            Expr::Any(_) | Expr::Constant(true) => text.push("(").condition(each).push(")"),
            _ => text.condition(each),
        })
    }

    fn update(&mut self, actions: &[Action]) -> &mut Self {
        let of = |keyword| actions.iter().filter(move |action| action.keyword() == keyword);
        for keyword in [Keyword::Set, Keyword::Remove, Keyword::Add, Keyword::Delete] {
            if of(keyword).next().is_some() {
                self.out.extend((!self.out.is_empty()).then_some(' '));
                self.push(["SET ", "REMOVE ", "ADD ", "DELETE "][keyword as usize]);
                self.list(of(keyword), ", ", Self::action);
            }
        }
        self
    }

    fn action(&mut self, action: &Action) -> &mut Self {
        let path = &action.path;
        self.path(path);
        match &action.kind {
            ActionKind::Remove => self,
            ActionKind::Set(value) => self.push(" = ").value(value),
            ActionKind::SetIfAbsent(value) => self.push(" = ").if_not_exists(path, value),
            ActionKind::CopyFrom(source) => self.push(" = ").path(source),
            ActionKind::AddInteger { amount, .. } if action.keyword() == Keyword::Set => {
                self.push(" = ").if_not_exists(path, &Value::integer(0)).push(" + ").value(&Value::integer(*amount))
            }
            ActionKind::AddInteger { amount, .. } => self.push(" ").value(&Value::integer(*amount)),
            ActionKind::AddFloat { amount, .. } => {
                self.push(" ").value(&Value::from_key(ScalarType::Number, &amount.to_string()))
            }
            ActionKind::Append(list) => {
                self.push(" = list_append(").if_not_exists(path, &Value::EMPTY_LIST).push(", ").value(list).push(")")
            }
            ActionKind::Prepend(list) => {
                self.push(" = list_append(").value(list).push(", ").if_not_exists(path, &Value::EMPTY_LIST).push(")")
            }
            ActionKind::AddMembers(members) | ActionKind::RemoveMembers(members) => self.push(" ").value(members),
        }
    }

    fn if_not_exists(&mut self, path: &DocumentPath, value: &Value) -> &mut Self {
        self.push("if_not_exists(").path(path).push(", ").value(value).push(")")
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
        match self.kind {
            ActionKind::Remove => Keyword::Remove,
            // The service documents `ADD` only for top-level attributes.
            ActionKind::AddInteger { .. } if self.path.is_nested() => Keyword::Set,
            ActionKind::AddInteger { .. } | ActionKind::AddFloat { .. } | ActionKind::AddMembers(_) => Keyword::Add,
            ActionKind::RemoveMembers(_) => Keyword::Delete,
            _ => Keyword::Set,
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
