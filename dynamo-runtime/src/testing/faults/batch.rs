//! Divides a batch, to withhold a part of it or to read that part later.

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use fastrand::Rng;
use serde_json::Value;

use super::exchange::{Exchange, Failure, Object, merge, success};

const TABLES: &str = "RequestItems";
const KEYS: &str = "Keys";
const UNPROCESSED_KEYS: &str = "UnprocessedKeys";
const CAPACITY: &str = "ConsumedCapacity";

/// The number of writes or keys in a request. It is 0 for anything but a batch.
pub(super) fn len(request: &Value) -> usize {
    tables(request).map(|(_, table)| entries(table).len()).sum()
}

/// Sends a part of the batch, and reports the rest as unprocessed.
pub(super) async fn withhold(exchange: &Exchange, rng: &mut Rng) -> Result<HttpResponse, Failure> {
    let [sent, withheld] = divide(&exchange.body, rng);
    let mut result = exchange.send_with([(TABLES, sent.into())]).await?;
    let member = if exchange.operation() == "BatchGetItem" { UNPROCESSED_KEYS } else { "UnprocessedItems" };
    add_unprocessed(&mut result, member, withheld);
    Ok(success(result))
}

/// Reads a part of the batch, pauses, and reads the rest.
pub(super) async fn tear(
    exchange: &Exchange,
    rng: &mut Rng,
    pause: impl Future<Output = ()>,
) -> Result<HttpResponse, Failure> {
    let [earlier, later] = divide(&exchange.body, rng);
    let mut result = exchange.send_with([(TABLES, earlier.into())]).await?;
    pause.await;
    let mut rest = exchange.send_with([(TABLES, later.into())]).await?;

    if let Some(Value::Object(unprocessed)) = rest.remove(UNPROCESSED_KEYS) {
        add_unprocessed(&mut result, UNPROCESSED_KEYS, unprocessed);
    }
    merge(&mut result, rest);
    if let Some(Value::Array(costs)) = result.get_mut(CAPACITY) {
        total_by_table(costs);
    }
    Ok(success(result))
}

/// Deals the entries of a batch at random into two values for `RequestItems`. Given two or more, neither is empty.
fn divide(request: &Value, rng: &mut Rng) -> [Object; 2] {
    // The SDK writes tables in the order of a hash map, and a seed must make the same choice on every run.
    let mut tables: Vec<_> = tables(request).collect();
    tables.sort_by_key(|(name, _)| *name);

    let len = len(request);
    let cut = rng.usize(1..len.max(2));
    let mut goes_first: Vec<bool> = (0..len).map(|position| position < cut).collect();
    rng.shuffle(&mut goes_first);
    let mut goes_first = goes_first.into_iter();

    let mut parts = [Object::new(), Object::new()];
    for (name, table) in tables {
        let (first, second): (Vec<_>, _) =
            entries(table).iter().cloned().partition(|_| goes_first.next() == Some(true));
        for (part, share) in parts.iter_mut().zip([first, second]) {
            if !share.is_empty() {
                part.insert(name.clone(), with_entries(table, share));
            }
        }
    }
    parts
}

/// Adds to whatever the server itself left unprocessed.
fn add_unprocessed(result: &mut Object, member: &str, more: Object) {
    let mut unprocessed = result.get(member).and_then(Value::as_object).cloned().unwrap_or_default();
    for (name, table) in more {
        let known = unprocessed.get(&name).map(entries).unwrap_or_default();
        let joined = with_entries(&table, [known, entries(&table)].concat());
        unprocessed.insert(name, joined);
    }
    result.insert(member.to_owned(), unprocessed.into());
}

/// The service reports one cost for each table.
fn total_by_table(costs: &mut Vec<Value>) {
    costs.sort_by(|a, b| a["TableName"].as_str().cmp(&b["TableName"].as_str()));
    costs.dedup_by(|cost, total| {
        let same_table = cost["TableName"] == total["TableName"];
        if same_table && let (Value::Object(total), Value::Object(cost)) = (total, cost.take()) {
            merge(total, cost);
        }
        same_table
    });
}

fn tables(request: &Value) -> impl Iterator<Item = (&String, &Value)> {
    request[TABLES].as_object().into_iter().flatten()
}

/// A table's share of a batch is a list of writes, or an object that holds a list of keys beside its options.
fn entries(table: &Value) -> &[Value] {
    table.get(KEYS).unwrap_or(table).as_array().map_or(&[], Vec::as_slice)
}

fn with_entries(table: &Value, entries: Vec<Value>) -> Value {
    let Some(mut options) = table.as_object().cloned() else { return entries.into() };
    options.insert(KEYS.to_owned(), entries.into());
    options.into()
}
