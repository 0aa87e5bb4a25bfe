//! The work of a write grows in step with its size. It is measured in allocations, which are the same on any machine.

use std::collections::{BTreeMap, BTreeSet};

use dynamo_entity::ErrorKind::TooLarge;
use dynamo_entity::prelude::*;
use dynamo_entity::{Result, Update};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::raw;
use crate::canned::Canned;
use crate::support::refused;

#[derive(Clone, Debug, Default, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Board {
    title: String,
    team: Team,
    scores: BTreeMap<String, u32>,
    #[serde(flatten)]
    rest: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, Default, DynamoDocument, Serialize, Deserialize)]
struct Team {
    members: BTreeSet<u32>,
}

fn entries(size: u32, value: u32) -> BTreeMap<String, u32> {
    (0..size).map(|key| (format!("k{key}"), value)).collect()
}

/// Asserts that a write of four times the size allocates less than five times as much.
///
/// `board` gives what is stored, and `check` is given the outcome of the larger write and its last request.
#[track_caller]
fn assert_linear(
    size: u32,
    board: impl Fn(u32) -> Board,
    write: impl Fn(u32, &Board) -> Update<Board>,
    check: impl Fn(u32, Result<()>, Option<Json>),
) {
    // Allocations are counted for each thread, so the runtime must have no other.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let [small, large] = [size, 4 * size].map(|size| {
        let (canned, board) = (Canned::default(), board(size));
        canned.answer(json!({"Item": serde_dynamo::Item::from(raw(&json!(board)))}).to_string());
        let (table, mut outcome) = (canned.table::<Board>(), None);
        let counts = allocation_counter::measure(|| outcome = Some(runtime.block_on(write(size, &board).send(&table))));
        check(size, outcome.unwrap(), canned.sent());
        counts
    });
    assert!(large.count_total < 5 * small.count_total, "{small:?} grew to {large:?}");
    assert!(large.bytes_total < 5 * small.bytes_total, "{small:?} grew to {large:?}");
}

#[test]
fn save_changes_beside_a_flattened_map_is_linear_in_its_keys() {
    assert_linear(
        7_500,
        |size| Board { rest: entries(size, 0), ..Board::default() },
        |_, old| Board { title: "new".into(), ..old.clone() }.save_changes(old),
        |_, outcome, sent| {
            outcome.unwrap();
            assert_eq!(sent.unwrap()["ExpressionAttributeValues"], json!({":v0": {"S": "new"}}));
        },
    );
}

#[test]
fn save_changes_of_every_entry_of_a_map_is_linear_in_its_keys() {
    assert_linear(
        2_500,
        |size| Board { scores: entries(size, 0), ..Board::default() },
        |size, old| Board { scores: entries(size, 1), ..old.clone() }.save_changes(old),
        |size, outcome, sent| {
            outcome.unwrap();
            assert_eq!(sent.unwrap().to_string().matches(r#"{"N":"1"}"#).count(), size as usize);
        },
    );
}

#[test]
fn add_members_to_a_nested_set_is_linear_in_its_members() {
    assert_linear(
        1_000,
        |size| Board { team: Team { members: (0..size).collect() }, ..Board::default() },
        |size, _| Board::update().add_members(|b| b.team.members, size..2 * size),
        |size, outcome, sent| {
            outcome.unwrap();
            assert!(sent.unwrap().to_string().contains(&format!(r#"{{"N":"{}"}}"#, 2 * size - 1)));
        },
    );
}

#[test]
fn an_update_of_thousands_of_actions_is_refused_after_linear_work() {
    assert_linear(
        2_500,
        |_| Board::default(),
        |size, _| (0..size).fold(Board::update(), |update, key| update.set(|b| b.scores.key(format!("k{key}")), key)),
        |_, outcome, sent| {
            refused(outcome, TooLarge, &["changes"]);
            assert_eq!(sent, None);
        },
    );
}
