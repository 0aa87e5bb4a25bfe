//! Describes requests in words, from the same parameters that would be sent.

use std::time::SystemTime;

use bumpalo::Bump;

use super::write::{KnownState, PlanStop, ReadScope, WriteKind};
use super::{ExpressionKind, GetSpec, KeyRead, KeyReadMethod, KeyValues, Parameters, ReadSpec, WriteSpec};
use crate::design::{ItemKind, KeySchema, TableDesign};
use crate::expressions::Placeholders;
use crate::keys::PrimaryKey;
use crate::paths::Predicate;
use crate::value::Value;
use crate::{Error, Result};

const BY_CLIENT: &str = "decided by the client";

pub(crate) fn read(read: &ReadSpec) -> String {
    let name = match read.parallel_segments() {
        Some(count) => format!("{}, in {count} segments", read.name),
        None => read.name.to_owned(),
    };
    match read.page_spec() {
        Ok(pages) if pages.is_empty() => format!("no request: no {} can match", read.name),
        Ok(pages) => {
            let by_client =
                if read.filter.is_decided_by_server() { String::new() } else { line("then the filter", BY_CLIENT) };
            operation(&name, &pages.parameters(inline(), None), read.table) + &by_client
        }
        Err(error) => invalid(&error),
    }
}

pub(crate) fn get(get: &Result<GetSpec>) -> String {
    get.as_ref().map_err(Clone::clone).and_then(describe_get).unwrap_or_else(|error| invalid(&error))
}

pub(crate) fn write(write: &Result<WriteSpec>) -> String {
    write.as_ref().map_err(Clone::clone).and_then(describe_write).unwrap_or_else(|error| invalid(&error))
}

fn invalid(error: &Error) -> String {
    format!("invalid request: {error}")
}

/// Parameters whose expressions will show their names and values, and not placeholders.
fn inline() -> Parameters<'static> {
    Parameters { placeholders: Placeholders::inline(), ..Parameters::default() }
}

fn describe_get(get: &GetSpec) -> Result<String> {
    let read = KeyRead::of_gets(get, &[])?;
    let key = |key: &PrimaryKey| key_line("key", &key.attributes(read.table.primary).collect());
    let parameters = read.parameters(inline());
    let by_keys = |name| heading(name, read.entity, &parameters) + &key(&get.key) + &expressions(&parameters);
    let mut text = match read.method() {
        KeyReadMethod::Query(pages) => operation(read.entity, &pages.parameters(inline(), None), read.table),
        KeyReadMethod::GetItem(_) => by_keys("GetItem"),
        KeyReadMethod::BatchGetItem => read.keys[1..].iter().fold(by_keys("BatchGetItem"), |text, at| text + &key(at)),
    };
    if let ItemKind::Marker(_) = get.item {
        text.push_str("\nthen a read of the entity that this marker names");
    }
    Ok(text)
}

fn describe_write(write: &WriteSpec) -> Result<String> {
    let design = write.model.design;
    let plan = match write.plan(SystemTime::now().into(), &KnownState::default()) {
        Ok(plan) => plan,
        Err(PlanStop::Failed(error)) => return Err(error),
        Err(PlanStop::NeedsRead(scope)) => return describe_read_then_write(write, scope),
    };
    let steps = plan.steps.iter().map(|step| step.parameters(inline(), design.table.primary));
    let steps = steps.map(|step| operation(design.name, &step, design.table)).collect::<Vec<_>>().join("\n");
    Ok(match plan.steps.len() {
        0 => format!("no request: {} has not changed", design.name),
        _ if write.is_single_operation(&plan.steps) => steps,
        _ => format!("TransactWriteItems\n  {}", steps.replace('\n', "\n  ")),
    })
}

/// The steps of such a write depend on what is read, so this shows what the caller asked for.
fn describe_read_then_write(write: &WriteSpec, scope: ReadScope) -> Result<String> {
    let mut text =
        describe_get(&write.get_spec_for(scope))? + "\nthen a write, on condition that what it used is unchanged";
    if let WriteKind::Update(update) = &write.kind
        && !update.changes.is_empty()
    {
        let actions: Vec<_> = update.changes.iter().map(|change| change.action.clone()).collect();
        text.push_str(&line("update", &Placeholders::inline().update(&actions)));
    }
    if let Some(conjuncts) = &write.condition {
        let bounds = Predicate::All(conjuncts.clone()).bounds();
        let condition =
            if bounds.is_exact() { Placeholders::inline().condition(&bounds.sufficient) } else { BY_CLIENT.to_owned() };
        text.push_str(&line("condition", &condition));
    }
    Ok(text)
}

fn operation(subject: &str, parameters: &Parameters<'_>, table: &TableDesign) -> String {
    let mut text = heading(parameters.operation.name(), subject, parameters) + &key_line("key", &parameters.key);
    if let Some(item) = parameters.item {
        let arena = Bump::new();
        let item = item.parse(&arena);
        let key_of = |label, schema: KeySchema<'_>| {
            let texts = item.key_texts(schema.attributes())?;
            Some(key_line(label, &schema.attributes().zip(texts.iter().map(String::as_str)).collect()))
        };
        text.extend(key_of("key", table.primary.as_lists()));
        text.extend(table.indexes.iter().filter_map(|index| key_of("index key", index.keys)));
    }
    text + &expressions(parameters)
}

fn heading(operation: &str, subject: &str, parameters: &Parameters<'_>) -> String {
    let mut text = format!("{operation} {subject}");
    text.extend(parameters.index.map(|index| format!(" on {index}")));
    text.extend(parameters.segment.map(|segment| format!(", segment {} of {}", segment.number, segment.total)));
    text.extend(parameters.descending.then_some(", descending"));
    text.extend(parameters.consistent.then_some(", consistent"));
    text
}

fn expressions(parameters: &Parameters<'_>) -> String {
    let label = |kind| match kind {
        ExpressionKind::KeyCondition => "key",
        ExpressionKind::Filter => "filter",
        ExpressionKind::Projection => "project",
        ExpressionKind::Update => "update",
        ExpressionKind::Condition => "condition",
    };
    parameters.expressions.iter().map(|(kind, text)| line(label(*kind), text)).collect()
}

/// The line for a key, or nothing where there is no key.
fn key_line(label: &str, key: &KeyValues<'_>) -> String {
    let attributes = key.iter().map(|(key, text)| {
        format!("{} = {:?}", Placeholders::inline().name(key.name), Value::from_key(key.kind, text))
    });
    if key.is_empty() { String::new() } else { line(label, &attributes.collect::<Vec<_>>().join(", ")) }
}

fn line(label: &str, text: &str) -> String {
    format!("\n  {label}: {text}")
}
