//! Compares conditional writes with Rust, sent alone, in a batch and in a transaction.

use dynamo_entity::ErrorKind::{self, ConditionFailed, InvalidRequest, InvalidValue};
use dynamo_entity::prelude::*;
use dynamo_entity::{AnyWrite, Check, Delete, Error, Item, Put, Update, Write, testing};

use super::actions::{self, Action};
use super::conditions::{Draw, OPERATORS};
use super::design::Row;
use super::forms::{self, UNKNOWN, pick};
use super::run::Run;
use super::stored::{Stored, index_keys, is_index_key, raw, show};

/// So many rows supply the operands.
const OTHER_ROWS: u32 = 24;

const VERBS: [&str; 5] = ["update", "save_changes", "replace", "delete", "check"];
const ROUTES: [&str; 3] = ["alone", "batch", "transaction"];

#[derive(Clone)]
enum Request {
    Update(Update<Row>),
    Replace(Put<Row>),
    Delete(Delete<Row>),
    Check(Check<Row>),
}

/// One write to a row of its own, and what Rust makes of it.
struct Case {
    stored: Stored,
    verb: &'static str,
    text: String,
    actions: Vec<Action>,
    /// The row after the write, if the write is applied.
    after: Option<Row>,
    /// The write must fail with one of these kinds, unless there is none.
    errors: Vec<ErrorKind>,
    may_be_refused: bool,
}

struct Writes<'a> {
    run: &'a mut Run,
    table: &'a Table<Row>,
    others: Vec<Row>,
    next_id: u32,
}

pub async fn compare(mut run: Run) {
    let table = testing::table::<Row>().await.unwrap();
    let others = Stored::put_many(&table, &mut run.rng, run.writer, OTHER_ROWS).await;
    let others = others.into_iter().map(|stored| stored.row).collect();
    let mut writes = Writes { run: &mut run, table: &table, others, next_id: OTHER_ROWS };
    let subjects = || OPERATORS.into_iter().chain(VERBS).chain(ROUTES);
    // A write tests only one row, so a rare outcome may need some more cases.
    for case in 0..writes.run.cases * 4 {
        if case >= writes.run.cases && subjects().all(|subject| writes.run.has_both_outcomes(subject)) {
            break;
        }
        match writes.run.rng.u8(..6) {
            0 => Box::pin(writes.in_batch()).await,
            1 | 2 => Box::pin(writes.in_transaction()).await,
            _ => Box::pin(writes.alone()).await,
        }
    }
    run.finish(subjects());
}

impl Request {
    fn into_any(self) -> AnyWrite<Row> {
        match self {
            Self::Update(write) => write.into_any(),
            Self::Replace(write) => write.into_any(),
            Self::Delete(write) => write.into_any(),
            Self::Check(write) => write.into_any(),
        }
    }
}

impl Writes<'_> {
    async fn alone(&mut self) {
        let (case, request) = self.draw("alone").await;
        let result = match request {
            Request::Update(write) if self.run.rng.bool() && case.verb == "update" => {
                write.returning_new().send(self.table).await.map(|row| {
                    if case.errors.is_empty() && Some(&row) != case.after.as_ref() {
                        self.run.fail(&format!("returning_new of {}", case.text), Some(&case.stored), &case.after, row);
                    }
                })
            }
            Request::Update(write) => write.send(self.table).await,
            Request::Replace(write) => write.send(self.table).await,
            Request::Delete(write) => write.send(self.table).await,
            Request::Check(_) => unreachable!("a check is drawn only for a transaction"),
        };
        self.run.count("alone", case.errors.is_empty());
        self.judge(&case, result.as_ref().err()).await;
    }

    async fn in_batch(&mut self) {
        let (cases, requests) = self.draw_several("batch", 3).await;
        let error = Batch::write(requests).send(self.table).await.err();
        for (position, case) in cases.iter().enumerate() {
            let own_error = error.as_ref().and_then(|error| match error.failures() {
                [] => Some(error),
                failures => failures.iter().find(|failure| failure.request() == Some(position)),
            });
            self.run.count("batch", case.errors.is_empty());
            self.judge(case, own_error).await;
        }
    }

    async fn in_transaction(&mut self) {
        let (cases, requests) = self.draw_several("transaction", 2).await;
        let result = Transaction::new().with_all(requests).send(self.table).await;
        self.run.count("transaction", cases.iter().all(|case| case.errors.is_empty()));
        for (position, case) in cases.iter().enumerate() {
            match &result {
                Ok(()) => self.judge(case, None).await,
                Err(error) if error.request().is_none_or(|at| at == position) => self.judge(case, Some(error)).await,
                Err(_) => self.expect_untouched(case).await,
            }
        }
    }

    async fn draw_several(&mut self, route: &str, count: usize) -> (Vec<Case>, Vec<AnyWrite<Row>>) {
        let (mut cases, mut requests) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let (case, request) = self.draw(route).await;
            cases.push(case);
            requests.push(request.into_any());
        }
        (cases, requests)
    }

    async fn draw(&mut self, route: &str) -> (Case, Request) {
        let stored = Stored::put(self.table, &mut self.run.rng, self.run.writer, self.next_id).await;
        self.next_id += 1;
        let (rng, old) = (&mut self.run.rng, stored.row.clone());
        let verb = match rng.u8(..4) {
            0 if route == "transaction" => "check",
            _ => pick(rng, ["update", "update", "update", "save_changes", "replace", "delete"]),
        };
        let actions = if matches!(verb, "delete" | "check") { Vec::new() } else { actions::draw(rng, &self.others) };
        let mut new = old.clone();
        let mut errors: Vec<_> = actions.iter().filter_map(|action| (action.apply)(&mut new, &old).err()).collect();
        if verb != "update" {
            // The other writes are given the row as the actions that succeeded have left it.
            errors.clear();
        }
        let texts: Vec<_> = actions.iter().map(|action| action.text.as_str()).collect();
        let text = format!("{verb} {route} [{}]", texts.join("; "));
        let after = (verb != "delete").then(|| new.clone());
        let mut case = Case { stored, verb, text, actions, after, errors, may_be_refused: false };
        let request = match verb {
            "update" => {
                let update = Row::update(old.day, old.id);
                let update = case.actions.iter().fold(update, |update, action| (action.add_to)(update));
                Request::Update(self.guard(update, &mut case, route))
            }
            // With no difference there is no request, and so nothing for a condition to decide.
            "save_changes" if new == old => Request::Update(new.save_changes(&old)),
            "save_changes" => Request::Update(self.guard(new.save_changes(&old), &mut case, route)),
            "replace" => Request::Replace(self.guard(new.replace(), &mut case, route)),
            "delete" => Request::Delete(self.guard(Row::delete(old.day, old.id), &mut case, route)),
            _ => Request::Check(self.guard(Row::check(old.day, old.id), &mut case, route)),
        };
        self.run.count(verb, case.errors.is_empty());
        (case, request)
    }

    /// Gives most writes a random `when`.
    fn guard<V>(&mut self, write: Write<Row, V>, case: &mut Case, route: &str) -> Write<Row, V> {
        if !case.actions.is_empty() && self.run.rng.u8(..3) == 0 {
            return write;
        }
        // Some operands come from the row itself, so that a test of equality often holds.
        let mut rows = vec![case.stored.row.clone()];
        rows.extend((0..2).map(|_| self.others[self.run.rng.usize(..self.others.len())].clone()));
        write.when(|paths| {
            // A refused write would stop the others in its batch or its transaction.
            let mut draw = Draw { rng: &mut self.run.rng, rows: &rows, with_refusable: route == "alone" };
            let (condition, test) = draw.condition(paths);
            if !test.holds(&case.stored.row, self.run) {
                case.errors = vec![ConditionFailed];
            }
            case.text = format!("{} when {}", case.text, test.text);
            case.may_be_refused = test.may_be_refused;
            condition
        })
    }

    async fn judge(&mut self, case: &Case, error: Option<&Error>) {
        match error.map(Error::kind) {
            None if case.errors.is_empty() => self.expect_applied(case).await,
            Some(InvalidRequest) if case.may_be_refused => self.expect_untouched(case).await,
            // It may not be clear which of the new visits the unknown entries of a stored one belong to.
            Some(InvalidValue) if case.verb == "save_changes" && has_visit_with_unknown_entry(&case.stored.item) => {
                self.expect_untouched(case).await;
            }
            Some(kind) if case.errors.contains(&kind) => self.expect_untouched(case).await,
            _ => {
                let expected = if case.errors.is_empty() { Ok(()) } else { Err(&case.errors) };
                self.run.fail(&case.text, Some(&case.stored), expected, error.map_or(Ok(()), Err));
            }
        }
    }

    async fn expect_untouched(&mut self, case: &Case) {
        let item = raw(self.table, &case.stored.row).await;
        if item.as_ref() != Some(&case.stored.item) {
            self.run.fail(
                &format!("item after {}", case.text),
                Some(&case.stored),
                "no change",
                item.as_ref().map(show),
            );
        }
    }

    async fn expect_applied(&mut self, case: &Case) {
        let old = &case.stored.row;
        if case.verb == "check" {
            return self.expect_untouched(case).await;
        }
        let row = Row::get(old.day, old.id).consistent().send(self.table).await;
        if row.as_ref().ok() != Some(&case.after) {
            return self.run.fail(&format!("row after {}", case.text), Some(&case.stored), &case.after, row);
        }
        let Some(new) = &case.after else { return };
        let item = raw(self.table, old).await.unwrap();
        if let Some(attribute) = changed_unasked(case, &item) {
            self.run.fail(&format!("`{attribute}` after {}", case.text), Some(&case.stored), "no change", show(&item));
        }
        // An update need not repair the keys of an index whose fields it does not change.
        if case.verb == "replace" || case.stored.indexed_as.as_ref() == Some(old) {
            let mut expected = index_keys(&new.to_item().unwrap());
            // A key that holds the only copy of a city stays for as long as no write sets the city.
            // So does one that holds the only copy of a level.
            let lacks_level = !case.stored.item.contains_key("level") && new.level == old.level;
            for (index, may_stay) in [("by_city", new.city.is_none() && old.city.is_none()), ("by_status", lacks_level)]
            {
                let kept = index_keys(&item).into_iter().filter(|(name, _)| may_stay && name.starts_with(index));
                expected.extend(kept.filter(|(name, key)| case.stored.item.get(name) == Some(key)));
            }
            if index_keys(&item) != expected {
                self.run.fail(
                    &format!("index keys after {}", case.text),
                    Some(&case.stored),
                    show(&expected),
                    show(&item),
                );
            }
        }
    }
}

/// An entry under an alias counts as unknown here.
fn has_visit_with_unknown_entry(item: &Item) -> bool {
    let visits = item.get("visits").and_then(|visits| visits.as_l().ok());
    visits
        .into_iter()
        .flatten()
        .any(|visit| visit.as_m().is_ok_and(|visit| visit.contains_key(UNKNOWN) || visit.contains_key("length")))
}

/// Names an attribute that the write changed although it was not asked to.
fn changed_unasked(case: &Case, item: &Item) -> Option<String> {
    let mut changed: Vec<_> = case.stored.item.iter().filter(|(name, old)| item.get(*name) != Some(old)).collect();
    changed.sort_by_key(|(name, _)| *name);
    changed.into_iter().find_map(|(name, old)| {
        if name == UNKNOWN {
            return Some(name.clone());
        }
        if case.verb == "replace" || is_index_key(name) {
            return None;
        }
        let Some(action) = case.actions.iter().find(|action| forms::names(action.field).contains(&name.as_str()))
        else {
            return Some(name.clone());
        };
        // A change inside a document keeps what the design does not know there, even if the document is moved.
        let unknown = old.as_m().ok()?.get(UNKNOWN)?;
        let new = forms::names(action.field).iter().find_map(|name| item.get(*name)?.as_m().ok());
        let is_kept = new.is_some_and(|new| new.get(UNKNOWN) == Some(unknown));
        let must_be_kept = action.is_nested || case.verb == "save_changes" && new.is_some();
        (must_be_kept && !is_kept).then(|| format!("{name}.{UNKNOWN}"))
    })
}
