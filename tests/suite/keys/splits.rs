//! Keys that fit their template in more than one way, because a `:plain` part contains the literal after it.

use aws_sdk_dynamodbstreams::types::{AttributeValue as StreamValue, OperationType, Record, StreamRecord};
use dynamo_entity::ErrorKind::{AlreadyExists, ConditionFailed, Decode, NotFound};
use dynamo_entity::prelude::*;
use dynamo_entity::streams::Event;
use dynamo_entity::testing::{self, TestTable};
use dynamo_entity::{Item, Result, tooling};
use serde::{Deserialize, Serialize};

use crate::support::{get_raw, item, put_raw, refused, s, scan_raw};

const PK: &str = "ORG#a#b#c";

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORG#<org:plain>#<team>", sk = "TEAM")]
#[dynamo(index(by_team, pk = "TEAM#<team>", sk = "<motto>"), unique(by_motto, key = "MOTTO#<team>#<motto>"))]
struct Crew {
    org: String,
    team: String,
    motto: String,
    #[dynamo(chunk("NOTES#<team>", value))]
    notes: Option<String>,
}

fn team() -> Crew {
    Crew { org: "a#b".into(), team: "c".into(), motto: "go".into(), notes: Some("hi".into()) }
}

async fn stocked() -> Result<TestTable<Crew>> {
    let table = testing::table().await?;
    team().create().send(&table).await.map(|()| table)
}

async fn keys<T>(table: &Table<T>) -> Vec<String> {
    let text = |item: &Item, name: &str| item[name].as_s().unwrap().clone();
    let mut keys: Vec<_> =
        scan_raw(table).await.iter().map(|item| text(item, "pk") + " " + &text(item, "sk")).collect();
    keys.sort();
    keys
}

/// Asserts that every way to read the one team returns this.
async fn assert_reads(table: &Table<Crew>, expected: &Crew) -> Result<()> {
    let get = || Crew::get("a#b", "c");
    for found in [
        get().send(table).await?,
        Transaction::read().with(get()).send(table).await?.0,
        Batch::get([get(), Crew::get("x#y", "z")]).send(table).await?.remove(0),
        Crew::by_motto("c", &expected.motto).send(table).await?,
        Crew::query("a#b", "c").first(table).await?,
        Crew::by_team("c").first(table).await?,
        Crew::scan().first(table).await?,
    ] {
        assert_eq!(found.as_ref(), Some(expected));
    }
    assert_eq!(Crew::get_notes("a#b", "c").send(table).await?, expected.notes);
    let audit = tooling::audit(table).run().await?;
    assert!(audit.is_clean(), "{audit}");
    Ok(())
}

#[tokio::test]
async fn index_keys_markers_and_chunks_have_the_real_parts() -> Result<()> {
    let table = stocked().await?;
    Crew::update("a#b", "c").set(|t| t.motto, "win").send(&table).await?;
    assert_eq!(keys(&table).await, ["MOTTO#c#win UNIQUE", "ORG#a#b#c NOTES#c", "ORG#a#b#c TEAM"]);
    assert_eq!(get_raw(&table, PK, "TEAM").await.unwrap()["by_team_pk"], s("TEAM#c"));
    assert_eq!(team().to_items()?[1]["sk"], s("NOTES#c"));
    assert_reads(&table, &Crew { motto: "win".into(), ..team() }).await?;
    Crew::delete("a#b", "c").send(&table).await?;
    assert!(keys(&table).await.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_chunk_that_version_1_stored_under_the_shortest_split_is_read_written_and_removed_there() -> Result<()> {
    let table = stocked().await?;
    let mut chunk = get_raw(&table, PK, "NOTES#c").await.unwrap();
    table
        .client()
        .delete_item()
        .table_name(table.name())
        .key("pk", s(PK))
        .key("sk", s("NOTES#c"))
        .send()
        .await
        .unwrap();
    chunk.insert("sk".into(), s("NOTES#b#c"));
    put_raw(&table, chunk).await;
    assert_reads(&table, &team()).await?;

    Crew::update("a#b", "c").set(|t| t.notes, "bye").send(&table).await?;
    assert_reads(&table, &Crew { notes: Some("bye".into()), ..team() }).await?;
    team().upsert().send(&table).await?;
    assert_eq!(keys(&table).await, ["MOTTO#c#go UNIQUE", "ORG#a#b#c NOTES#b#c", "ORG#a#b#c TEAM"]);
    Crew::delete("a#b", "c").send(&table).await?;
    assert!(keys(&table).await.is_empty());
    Ok(())
}

#[tokio::test]
async fn other_arguments_that_give_the_same_key_do_not_reach_the_entity() -> Result<()> {
    let table = stocked().await?;
    let other = Crew { org: "a".into(), team: "b#c".into(), ..team() };
    assert_eq!(Crew::get("a", "b#c").send(&table).await?, None);
    assert_eq!(Crew::get_notes("a", "b#c").send(&table).await?, None);
    assert_eq!(Transaction::read().with(Crew::get("a", "b#c")).send(&table).await?, (None,));
    assert_eq!(Crew::query("a", "b#c").count(&table).await?, 0);
    refused(Crew::update("a", "b#c").set(|t| t.motto, "no").send(&table).await, NotFound, &[]);
    refused(Crew::update("a", "b#c").set(|t| t.notes, "no").send(&table).await, NotFound, &[]);
    refused(Transaction::new().with(Crew::check("a", "b#c")).send(&table).await, NotFound, &[]);
    refused(Crew::update("a", "b#c").when(|t| t.motto.eq("go")).send(&table).await, NotFound, &[]);
    refused(Crew::delete("a", "b#c").when(|t| t.motto.eq("go")).send(&table).await, ConditionFailed, &[]);
    Crew::delete("a", "b#c").when(|t| t.motto.not_exists()).send(&table).await?;
    refused(other.replace().send(&table).await, NotFound, &[]);
    refused(other.create().send(&table).await, AlreadyExists, &[]);
    assert_eq!(Crew::delete("a", "b#c").returning_old().send(&table).await?, None);
    Batch::write([Crew::delete("a", "b#c")]).send(&table).await?;
    assert_reads(&table, &team()).await
}

#[derive(Clone, Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORG#<org:plain>#<team>", sk = "TEAM#<team>")]
struct Squad {
    org: String,
    team: String,
    #[dynamo(chunk("NOTES", value))]
    notes: Option<String>,
}

#[tokio::test]
async fn a_part_that_is_in_both_keys_is_found_and_a_chunk_leads_to_its_head() -> Result<()> {
    let table = testing::table::<Squad>().await?;
    let squad = Squad { org: "a#b".into(), team: "c".into(), notes: Some("hi".into()) };
    squad.create().send(&table).await?;
    assert_eq!(Squad::scan().all(&table).await?, std::slice::from_ref(&squad));
    assert_eq!(Squad::from_items(&squad.to_items()?)?, squad);
    assert!(tooling::audit(&table).run().await?.is_clean());

    let chunk = get_raw(&table, PK, "NOTES").await.unwrap();
    let image =
        |item: Item| item.into_iter().map(|(name, value)| (name, StreamValue::S(value.as_s().unwrap().clone())));
    let change = StreamRecord::builder()
        .set_keys(Some(image(item([("pk", s(PK)), ("sk", s("NOTES"))])).collect()))
        .set_new_image(Some(image(chunk).collect()));
    let record = Record::builder().event_name(OperationType::Insert).dynamodb(change.build()).build();
    let Event::Part(part) = Event::<Squad>::from_sdk(&record)? else { panic!("the record is of a chunk") };
    assert_eq!(part.subject.key()["sk"], s("TEAM#c"));
    assert_eq!(part.subject.get::<Squad>().unwrap().send(&table).await?, Some(squad));
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "ORG#<org:plain>#<team>", sk = "DESK")]
struct Desk {
    org: String,
    team: String,
    #[serde(default)]
    seats: u32,
}

#[tokio::test]
async fn an_item_that_does_not_say_how_its_key_is_split_is_an_error() -> Result<()> {
    let table = testing::table::<Desk>().await?;
    for pk in [PK, "ORG#a#b"] {
        put_raw(&table, item([("pk", s(pk)), ("sk", s("DESK"))])).await;
    }
    refused(Desk::get("a", "b#c").send(&table).await, Decode, &["more than one way", "`org`"]);
    refused(Desk::delete("a", "b#c").send(&table).await, Decode, &["more than one way"]);
    assert_eq!(Desk::get("a", "b").send(&table).await?.unwrap().team, "b");
    Ok(())
}

#[tokio::test]
async fn a_write_to_one_item_under_such_a_key_is_still_one_request() -> Result<()> {
    let fresh = testing::table::<Desk>().await?;
    let (table, meter) = fresh.metered();
    Desk { org: "a#b".into(), team: "c".into(), seats: 1 }.create().send(&table).await?;
    assert_eq!(Desk::update("a#b", "c").add(|d| d.seats, 1).returning_new().send(&table).await?.seats, 2);
    refused(Desk::update("a", "b#c").add(|d| d.seats, 1).send(&table).await, NotFound, &[]);
    Desk::delete("a", "b#c").send(&table).await?;
    assert_eq!(Desk::delete("a#b", "c").returning_old().send(&table).await?.unwrap().seats, 2);
    assert_eq!(meter.requests(), 5);
    Ok(())
}
