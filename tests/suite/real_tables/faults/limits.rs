//! The service's limits on nesting and on the size of a condition, which local servers do not all enforce.

use std::collections::BTreeMap;

use dynamo_entity::ErrorKind::InvalidValue;
use dynamo_entity::prelude::*;
use dynamo_entity::testing::Faults;
use dynamo_entity::{AnyWrite, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{raw, stored, table_with};
use crate::support::{n, refused};

#[derive(Clone, Debug, Default, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Tree {
    #[serde(default)]
    whole: Json,
    #[serde(default)]
    list: Vec<Json>,
    #[serde(default)]
    map: BTreeMap<String, Json>,
    #[dynamo(chunk = "A#BRANCH")]
    branch: Option<Branch>,
    #[serde(flatten)]
    rest: BTreeMap<String, Json>,
}

#[derive(Clone, Debug, PartialEq, DynamoDocument, Serialize, Deserialize)]
struct Branch {
    whole: Json,
}

/// A value of this many levels, of which the innermost number is one.
fn nested(levels: usize) -> Json {
    (1..levels).fold(json!(1), |inner, level| if level % 2 == 0 { json!([inner]) } else { json!({"a": inner}) })
}

/// Asserts that each write is applied where it leaves an attribute of 32 levels, and is never sent where it would leave 33.
async fn assert_limit_is_exact(writes: impl Fn(usize) -> Vec<(AnyWrite<Tree>, Tree)>) {
    for (position, ((deepest, after), (too_deep, _))) in writes(32).into_iter().zip(writes(33)).enumerate() {
        let trees = table_with::<Tree>([raw(&json!({"list": [], "map": {}}))]).await;
        let (metered, meter) = trees.metered();
        refused(too_deep.send(&metered).await, InvalidValue, &["32 levels"]);
        assert_eq!(meter.requests(), 0, "write {position}");
        deepest.send(&trees).await.unwrap_or_else(|error| panic!("write {position}: {error:?}"));
        assert_eq!(Tree::get().send(&trees).await.unwrap(), Some(after), "write {position}");
    }
}

fn trees(levels: usize) -> [Tree; 5] {
    [
        Tree { whole: nested(levels), ..Tree::default() },
        Tree { list: vec![nested(levels - 1)], ..Tree::default() },
        Tree { map: [("a".into(), nested(levels - 1))].into(), ..Tree::default() },
        Tree { branch: Some(Branch { whole: nested(levels) }), ..Tree::default() },
        Tree { rest: [("more".into(), nested(levels))].into(), ..Tree::default() },
    ]
}

#[tokio::test]
async fn an_attribute_that_is_put_has_at_most_32_levels() {
    assert_limit_is_exact(|levels| trees(levels).map(|tree| (tree.upsert().into_any(), tree)).into()).await;
    assert_limit_is_exact(|levels| trees(levels).map(|tree| (tree.replace().into_any(), tree)).into()).await;
}

#[tokio::test]
async fn an_attribute_whose_changes_are_saved_has_at_most_32_levels() {
    let save = |tree: Tree| (tree.save_changes(&Tree::default()).into_any(), tree);
    assert_limit_is_exact(|levels| trees(levels).map(save).into()).await;
}

#[tokio::test]
async fn the_levels_of_an_updates_path_count_with_those_of_its_value() {
    assert_limit_is_exact(|levels| {
        let [whole, _, map, branch, rest] = trees(levels);
        vec![
            (Tree::update().set(|t| t.whole, nested(levels)).into_any(), whole),
            (Tree::update().set(|t| t.map.key("a"), nested(levels - 1)).into_any(), map.clone()),
            (Tree::update().set_if_absent(|t| t.map.key("a"), nested(levels - 1)).into_any(), map),
            (Tree::update().set(|t| t.branch, &branch.branch).into_any(), branch),
            (Tree::update().set(|t| t.rest.key("more"), nested(levels)).into_any(), rest),
        ]
    })
    .await;
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "A", sk = "A")]
struct Wide {
    total: u32,
    #[serde(flatten)]
    rest: BTreeMap<String, u32>,
}

#[tokio::test]
async fn a_transaction_returns_an_entity_of_150_attributes_within_the_limits_of_a_condition() -> Result<()> {
    for attributes in [150, 1_000] {
        let wide = |total| Wide { total, rest: (0..attributes).map(|at| (format!("field_{at}"), at)).collect() };
        let table = table_with::<Wide>([raw(&json!(wide(1)))]).await;
        let faults = Faults::default();
        faults.record();
        let watched = table.with_faults(&faults);
        let add = || Wide::update().add(|w| w.total, 1).when(|w| w.total.lt(9)).exactly_once();
        assert_eq!(add().returning_new().send(&watched).await?, wide(2));
        assert_eq!(add().returning_old().send(&watched).await?, wide(2));
        assert_eq!(stored(&table).await["total"], n(3));

        assert_eq!(faults.operations(), ["GetItem", "TransactWriteItems"].repeat(2));
        let request = &faults.requests()[1];
        let condition = request.body["TransactItems"][0]["Update"]["ConditionExpression"].as_str().unwrap();
        let is_operator = |word: &&str| ["=", "<", "<=", "AND", "OR"].contains(word) || word.contains("attribute_");
        assert!(condition.len() <= 4_096 && condition.split(' ').filter(is_operator).count() <= 300, "{condition}");
    }
    Ok(())
}
