//! A call as the SDK's typed input, and its typed output.
//!
//! Every call goes through here. On the fast path the input is a stub and the output is empty.

use std::collections::HashMap;

use aws_sdk_dynamodb::config::Builder;
use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::types::{
    ConditionCheck, ConsumedCapacity, Delete, DeleteRequest, Get, KeysAndAttributes, Put, PutRequest,
    ReturnConsumedCapacity, ReturnValue, ReturnValuesOnConditionCheckFailure, TransactGetItem, TransactWriteItem,
    Update, WriteRequest,
};
use aws_sdk_dynamodb::{Client, Error};
use bumpalo::Bump;
use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;

use crate::Item;
use crate::codec::wire::Json;
use crate::requests::{Body, Clause, Parameters, Returning, Verb};

/// What any operation returns.
#[derive(Debug, Default)]
pub(super) struct Output {
    pub items: Vec<Option<Item>>,
    pub last_key: Option<Item>,
    pub unprocessed: Vec<Item>,
    pub scanned: Option<u64>,
    pub capacity: f64,
}

/// Sets the members that the builders of several operations share by name alone.
macro_rules! fill {
    ($builder:expr, $part:ident: $($member:ident)*) => {{
        let builder = $builder;
        $(let builder = fill!(@$member builder, $part);)*
        builder
    }};
    (@table $builder:ident, $part:ident) => { $builder.table_name($part.table) };
    (@key $builder:ident, $part:ident) => { $builder.set_key(Some(item(&$part.attributes))) };
    (@item $builder:ident, $part:ident) => { $builder.set_item(Some(item(&$part.attributes))) };
    (@names $builder:ident, $part:ident) => { $builder.set_expression_attribute_names(names($part)) };
    (@values $builder:ident, $part:ident) => { $builder.set_expression_attribute_values(values($part)) };
    (@projection $builder:ident, $part:ident) => { $builder.set_projection_expression(clause($part, Clause::Projection)) };
    (@update $builder:ident, $part:ident) => { $builder.set_update_expression(clause($part, Clause::Update)) };
    (@consistent $builder:ident, $part:ident) => { $builder.set_consistent_read($part.consistent.then_some(true)) };
    (@returning $builder:ident, $part:ident) => {
        $builder.set_return_values($part.returning.map(|which| if which == Returning::Old { ReturnValue::AllOld } else { ReturnValue::AllNew }))
    };
    (@condition $builder:ident, $part:ident) => {
        fill!($builder, $part: table names values)
            .set_condition_expression(clause($part, Clause::Condition))
            .set_return_values_on_condition_check_failure($part.clause(Clause::Condition).map(|_| ReturnValuesOnConditionCheckFailure::AllOld))
    };
    (@page $builder:ident, $part:ident) => {
        fill!($builder, $part: table names values projection consistent)
            .set_filter_expression(clause($part, Clause::Filter))
            .set_exclusive_start_key(Some(item(&$part.attributes)).filter(|key| !key.is_empty()))
            .set_limit($part.limit.map(u32::cast_signed))
    };
}

type Sent = BoxFuture<'static, Result<Output, Error>>;

/// How much of a call the SDK's input is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    /// Its tables alone, which the SDK routes by.
    Stub,
    Whole {
        wants_capacity: bool,
    },
}

pub(super) fn send(client: &Client, body: &Body<'_>, input: Input, hooks: Builder) -> Sent {
    try_send(client, body, input, hooks).unwrap_or_else(|error| std::future::ready(Err(error.into())).boxed())
}

fn try_send(client: &Client, body: &Body<'_>, input: Input, hooks: Builder) -> Built<Sent> {
    let table = body.parts().first().map_or("", |part| part.table);
    /// Each setter moves a builder of a kilobyte or two, so a stub calls as few as it can.
    macro_rules! send {
        ($operation:ident, |$builder:ident| $stub:expr, $whole:expr, |$output:pat_param| $($member:ident: $value:expr),*) => {{
            let $builder = client.$operation();
            let builder = match input {
                Input::Stub => $stub,
                Input::Whole { wants_capacity } => $whole.set_return_consumed_capacity(wants_capacity.then_some(ReturnConsumedCapacity::Total)),
            };
            let operation = builder.customize().config_override(hooks);
            let sent = async move {
                let output = operation.send().await?;
                let capacity = output.consumed_capacity().into_iter().filter_map(ConsumedCapacity::capacity_units).sum();
                let $output = output;
                Ok(Output { capacity, $($member: $value,)* ..Output::default() })
            };
            sent.boxed()
        }};
    }
    macro_rules! single {
        ($operation:ident, |$builder:ident| $($rest:tt)*) => { send!($operation, |$builder| $builder.table_name(table), $($rest)*) };
    }
    Ok(match body {
        Body::Single(part) => match part.verb {
            Verb::Get => {
                single!(get_item, |get| fill!(get, part: table key names projection consistent), |got| items: listed(got.item))
            }
            Verb::Query => single!(
                query,
                |query| fill!(query, part: page)
                    .set_index_name(part.index.map(Into::into))
                    .set_key_condition_expression(clause(part, Clause::KeyCondition))
                    .set_scan_index_forward(part.descending.then_some(false)),
                |page| items: listed(page.items.into_iter().flatten()),
                last_key: page.last_evaluated_key,
                scanned: page.scanned_count.try_into().ok()
            ),
            Verb::Scan => single!(
                scan,
                |scan| fill!(scan, part: page)
                    .set_segment(part.segment.map(|(which, _)| which.cast_signed()))
                    .set_total_segments(part.segment.map(|(_, count)| count.cast_signed())),
                |page| items: listed(page.items.into_iter().flatten()),
                last_key: page.last_evaluated_key,
                scanned: page.scanned_count.try_into().ok()
            ),
            Verb::Put => {
                single!(put_item, |put| fill!(put, part: item condition returning), |put| items: listed(put.attributes))
            }
            Verb::Update => single!(
                update_item,
                |update| fill!(update, part: key update condition returning),
                |updated| items: listed(updated.attributes)
            ),
            Verb::Delete => single!(
                delete_item,
                |delete| fill!(delete, part: key condition returning),
                |deleted| items: listed(deleted.attributes)
            ),
            Verb::Check => {
                return Err(BuildError::invalid_field("ConditionCheck", "it is only a part of a transaction"));
            }
        },
        Body::BatchGet(part, keys) => send!(
            batch_get_item,
            |batch| batch.request_items(table, wanted(&Parameters::new(Verb::Get, table), &[])?),
            batch.request_items(table, wanted(part, keys)?),
            |got| items: listed(all(got.responses).flatten()),
            unprocessed: all(got.unprocessed_keys).flat_map(|left| left.keys).collect()
        ),
        Body::BatchWrite(parts) => send!(
            batch_write_item,
            |batch| batch.request_items(table, Vec::new()),
            batch.request_items(table, each(parts, write_request)?),
            |done| unprocessed: all(done.unprocessed_items).flatten().filter_map(written).collect()
        ),
        Body::TransactGet(parts) => send!(
            transact_get_items,
            |transaction| transaction.set_transact_items(Some(each(&tables(parts, Verb::Get), get)?)),
            transaction.set_transact_items(Some(each(parts, get)?)),
            |got| items: got.responses.into_iter().flatten().map(|response| response.item).collect()
        ),
        Body::TransactWrite(parts, token) => send!(
            transact_write_items,
            |transaction| transaction.client_request_token(*token).set_transact_items(Some(each(&tables(parts, Verb::Delete), action)?)),
            transaction.client_request_token(*token).set_transact_items(Some(each(parts, action)?)),
            |_|
        ),
    })
}

/// A part for each table, with nothing else in it.
fn tables<'a>(parts: &[Parameters<'a>], verb: Verb) -> Vec<Parameters<'a>> {
    parts.chunk_by(|a, b| a.table == b.table).map(|same| Parameters::new(verb, same[0].table)).collect()
}

fn each<T>(parts: &[Parameters<'_>], build: fn(&Parameters<'_>) -> Built<T>) -> Built<Vec<T>> {
    parts.iter().map(build).collect()
}

fn wanted(part: &Parameters<'_>, keys: &[Vec<u8>]) -> Built<KeysAndAttributes> {
    let keys = keys.iter().map(|key| item(key)).collect();
    fill!(KeysAndAttributes::builder(), part: names projection consistent).set_keys(Some(keys)).build()
}

fn get(part: &Parameters<'_>) -> Built<TransactGetItem> {
    Ok(TransactGetItem::builder().get(fill!(Get::builder(), part: table key names projection).build()?).build())
}

type Built<T> = Result<T, BuildError>;

fn action(part: &Parameters<'_>) -> Built<TransactWriteItem> {
    let action = TransactWriteItem::builder();
    let action = match part.verb {
        Verb::Put => action.put(fill!(Put::builder(), part: item condition).build()?),
        Verb::Update => action.update(fill!(Update::builder(), part: key update condition).build()?),
        Verb::Delete => action.delete(fill!(Delete::builder(), part: key condition).build()?),
        _ => action.condition_check(fill!(ConditionCheck::builder(), part: key condition).build()?),
    };
    Ok(action.build())
}

fn write_request(part: &Parameters<'_>) -> Built<WriteRequest> {
    let request = match part.verb {
        Verb::Put => WriteRequest::builder().put_request(fill!(PutRequest::builder(), part: item).build()?),
        _ => WriteRequest::builder().delete_request(fill!(DeleteRequest::builder(), part: key).build()?),
    };
    Ok(request.build())
}

fn written(request: WriteRequest) -> Option<Item> {
    request.put_request.map(|put| put.item).or(request.delete_request.map(|delete| delete.key))
}

fn item(members: &[u8]) -> Item {
    if members.is_empty() { Item::new() } else { Json::map(members).attributes(&Bump::new()).to_sdk() }
}

fn clause(part: &Parameters<'_>, clause: Clause) -> Option<String> {
    part.clause(clause).map(Into::into)
}

fn names(part: &Parameters<'_>) -> Option<HashMap<String, String>> {
    (!part.placeholders.names.is_empty())
        .then(|| part.placeholders.named().map(|(key, name)| (key, name.to_owned())).collect())
}

fn values(part: &Parameters<'_>) -> Option<Item> {
    let typed = |(key, value): (String, &Json)| Some((key, value.value(&Bump::new()).to_sdk()?));
    (!part.placeholders.values.is_empty()).then(|| part.placeholders.valued().filter_map(typed).collect())
}

fn listed(items: impl IntoIterator<Item = Item>) -> Vec<Option<Item>> {
    items.into_iter().map(Some).collect()
}

/// The entries of every table.
fn all<T>(by_table: Option<HashMap<String, T>>) -> impl Iterator<Item = T> {
    by_table.into_iter().flat_map(HashMap::into_values)
}
