//! A transaction under the caller's token that has to be planned again. The service may or may not tie a token to a
//! request that it has cancelled, so each test runs against both.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use dynamo_entity::ErrorKind::{NotFound, OutOfRange, OutcomeUnknown};
use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Request, Script, refusal, refusal_with, success};
use crate::support::refused;

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "TASK#<id>", sk = "TASK", index(by_day, pk = "DAY#<day>#<points:plain>", sk = "TASK"))]
struct Task {
    id: u32,
    day: String,
    points: u32,
    #[serde(default)]
    views: Vec<u32>,
}

/// A server with at most one task. It evaluates no expression: a transaction passes if it names the stored day.
#[derive(Default)]
struct Service {
    remembers_cancelled: bool,
    day: Option<&'static str>,
    /// The days that other writers set, each just before a transaction arrives.
    races: Vec<&'static str>,
    /// Whether another copy of the transaction is applied just after one is cancelled.
    has_twin: bool,
    /// The request that each token is tied to, and whether it was applied.
    tokens: HashMap<String, (Json, bool)>,
    applied: usize,
}

impl Service {
    fn item(&self) -> Option<Json> {
        let task = Task { id: 1, day: self.day?.into(), points: 1, views: Vec::new() };
        Some(json!(serde_dynamo::Item::from(task.to_item().unwrap())))
    }

    fn respond(&mut self, Request { operation, body, .. }: &Request) -> super::HttpResponse {
        let with_item = |service: &Self, mut members: Json| {
            service.item().into_iter().for_each(|item| members["Item"] = item);
            members
        };
        if operation == "GetItem" {
            return success(&with_item(self, json!({})));
        }
        let token = body["ClientRequestToken"].as_str().unwrap().to_owned();
        match self.tokens.get(&token) {
            Some((first, _)) if first != body => return refusal("IdempotentParameterMismatchException"),
            Some((_, true)) => return success(&json!({})),
            _ => self.day = self.races.pop().or(self.day),
        }
        let is_put = body["TransactItems"][0].get("Put").is_some();
        let names_other_day =
            |day| ["mon", "tue", "wed"].iter().any(|other| *other != day && body.to_string().contains(other));
        let passes = self.day.map_or(is_put, |day| !is_put && !names_other_day(day));
        if passes || self.remembers_cancelled {
            self.tokens.insert(token, (body.clone(), passes));
        } else if self.has_twin {
            self.tokens.insert(token, (Json::Null, true));
            self.applied += 1;
        }
        if passes {
            self.applied += 1;
            self.day.get_or_insert("mon");
            return success(&json!({}));
        }
        let reason = with_item(self, json!({"Code": "ConditionalCheckFailed"}));
        refusal_with("TransactionCanceledException", json!({"CancellationReasons": [reason]}))
    }

    /// A handle to the server, and a way to ask how many transactions it has applied.
    fn start(self) -> (Table<Task>, impl Fn() -> usize) {
        let service = Arc::new(Mutex::new(self));
        let served = Arc::clone(&service);
        let script = Script::new(move |request| served.lock().unwrap().respond(request));
        (script.table(), move || service.lock().unwrap().applied)
    }
}

fn score() -> Transaction<Task> {
    Transaction::new().with(Task::update(1).set(|t| t.points, 5).append(|t| t.views, [1])).token("message-1")
}

#[tokio::test(start_paused = true)]
async fn a_plan_that_other_writers_make_stale_is_applied_once() -> Result<()> {
    for remembers_cancelled in [false, true] {
        let races = vec!["wed", "wed", "tue", "tue"];
        let (table, applied) = Service { remembers_cancelled, day: Some("mon"), races, ..Service::default() }.start();
        score().send(&table).await?;
        let repeat = score().send(&table).await;
        assert!(repeat.err().is_none_or(|error| error.kind() == OutcomeUnknown));
        assert_eq!(applied(), 1);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_repeat_does_not_update_the_entity_that_the_first_has_created() -> Result<()> {
    let start = Task { id: 1, day: "mon".into(), points: 1, views: Vec::new() };
    let view =
        || Transaction::new().with(Task::update(1).append(|t| t.views, [1]).or_create(&start)).token("message-1");
    for remembers_cancelled in [false, true] {
        let (table, applied) = Service { remembers_cancelled, ..Service::default() }.start();
        view().send(&table).await?;
        refused(view().send(&table).await, OutcomeUnknown, &[]);
        assert_eq!(applied(), 1);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn no_other_token_is_used_when_a_copy_of_the_transaction_has_taken_the_callers() {
    let (table, applied) =
        Service { day: Some("mon"), races: vec!["tue"], has_twin: true, ..Service::default() }.start();
    refused(score().send(&table).await, OutcomeUnknown, &[]);
    assert_eq!(applied(), 1);
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto applies a transaction again when its token is replayed")]
async fn a_repeat_succeeds_though_it_writes_chunks_or_its_condition_no_longer_holds() -> Result<()> {
    #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "ACCOUNT#<id>", sk = "ACCOUNT")]
    struct Account {
        id: u32,
        #[serde(default)]
        balance: u32,
        #[dynamo(chunk("PAYMENTS", value))]
        payments: u32,
    }

    let table = testing::table::<Account>().await?;
    let open = || Transaction::new().with(Account { id: 1, balance: 5, payments: 0 }.create()).token("open");
    let pay = || {
        let update = Account::update(1).subtract(|a| a.balance, 5).add(|a| a.payments, 1);
        Transaction::new().with(update.when(|a| a.balance.ge(5))).token("pay")
    };
    for transaction in [open(), open(), pay(), pay()] {
        transaction.send(&table).await?;
    }
    assert_eq!(Account::get(1).send(&table).await?, Some(Account { id: 1, balance: 0, payments: 1 }));
    Ok(())
}

#[tokio::test]
#[cfg_attr(external_server, ignore = "moto applies a transaction again when its token is replayed")]
async fn a_repeat_that_could_not_be_applied_again_does_not_report_that_as_a_failure() -> Result<()> {
    let table = testing::table::<Task>().await?;
    Task { id: 1, day: "mon".into(), points: 1, views: vec![7] }.create().send(&table).await?;
    let forget = |token| Transaction::new().with(Task::update(1).remove(|t| t.views.at(0))).token(token);
    let spend = |token| Transaction::new().with(Task::update(1).subtract(|t| t.points, 1)).token(token);
    for transaction in [forget("forget"), forget("forget"), spend("spend")] {
        transaction.send(&table).await?;
    }
    refused(spend("spend").send(&table).await, OutcomeUnknown, &[]);
    refused(forget("forget again").send(&table).await, NotFound, &["views"]);
    refused(spend("spend again").send(&table).await, OutOfRange, &["points"]);
    Ok(())
}
