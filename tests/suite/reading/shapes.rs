//! Each shape that a table, a key or an index can have.

use dynamo_entity::prelude::*;
use dynamo_entity::{ErrorKind, Result, testing};
use serde::{Deserialize, Serialize};

use super::forum::{Post, User, forum, post, user};
use crate::support::{get_raw, item, n, put_raw, refused, s, scan_raw};

#[tokio::test]
async fn a_simple_key_can_be_a_fields_own_number() -> Result<()> {
    #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(partition_key = number("Id"), pk = "<id>", constant("entity type" = "counter"))]
    #[serde(rename_all = "PascalCase")]
    struct Counter {
        id: i64,
    }
    let table = testing::table::<Counter>().await?;
    Counter { id: -7 }.create().send(&table).await?;
    assert_eq!(scan_raw(&table).await, [item([("Id", n(-7)), ("entity type", s("counter"))])]);
    Counter { id: 8 }.create().send(&table).await?;
    assert_eq!(Counter::get(-7).send(&table).await?, Some(Counter { id: -7 }));
    assert_eq!(Counter::get(7).send(&table).await?, None);
    let page = Counter::query(8).read_at_most(1).page(&table.with_plain_cursors(), 1).await?;
    assert_eq!((page.items, page.next), (vec![Counter { id: 8 }], None));
    let first = Counter::scan().page(&table, 1).await?;
    assert_eq!(first.items[0].id + Counter::scan().after(first.next).all(&table).await?[0].id, 1);
    Ok(())
}

#[tokio::test]
async fn entities_share_a_simple_key_and_scans_pass_over_the_rest() -> Result<()> {
    #[derive(Debug, PartialEq, DynamoTable)]
    #[dynamo(partition_key = "key")]
    enum Settings {
        Flag(Flag),
        Limit(Box<Limit>),
    }
    #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(table = Settings, pk = "flag/<name>")]
    struct Flag {
        name: String,
    }
    #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(table = Settings, pk = "limit/<tier>")]
    struct Limit {
        tier: u8,
    }
    let table = testing::table::<Settings>().await?;
    for key in ["flag/a/b", "limit/2", "limit/02", "other"] {
        put_raw(&table, item([("key", s(key))])).await;
    }
    refused(Settings::scan().all(&table).await, ErrorKind::Decode, &["limit/02", "`<tier:02>`"]);
    refused(Limit::scan().count(&table).await, ErrorKind::Decode, &["limit/02"]);
    let mut all = Settings::scan().skip_unreadable().all(&table).await?;
    all.sort_by_key(|any| matches!(any, Settings::Limit(_)));
    assert_eq!(all, [Flag { name: "a/b".into() }.into(), Limit { tier: 2 }.into()]);
    assert_eq!(Limit::scan().skip_unreadable().count(&table).await?, 1);
    refused(Settings::from_item(item([("key", s("other"))])), ErrorKind::Decode, &["no entity", "other"]);
    Ok(())
}

#[tokio::test]
async fn an_inverted_index_pages_over_binary_and_number_keys_of_any_name() -> Result<()> {
    #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(partition_key = binary("a.b #"), sort_key = number("size"), pk = "<digest>", sk = "<block>")]
    #[dynamo(gsi(name = "inverse", partition_key = number("size"), sort_key = binary("a.b #")))]
    #[dynamo(index(by_block, on = "inverse", pk = "<block>", sk = "<digest>"))]
    struct Use {
        digest: [u8; 2],
        block: u32,
    }
    let uses = [([0, 0xff], 9), ([0, 0xff], 10), ([0x80, 0], 10), ([0xff, 0xff], 10)];
    let uses = uses.map(|(digest, block)| Use { digest, block });
    let table = testing::table::<Use>().await?;
    Batch::write(uses.iter().map(Use::create)).send(&table).await?;
    assert_eq!(Use::get([0x80, 0], 10).send(&table).await?.as_ref(), Some(&uses[2]));
    assert_eq!(Use::query([0, 0xff]).all(&table).await?, uses[..2]);
    let page = Use::by_block(10).page(&table, 2).await?;
    assert_eq!(page.items, uses[1..3]);
    assert_eq!(Use::by_block(10).after(page.next).all(&table).await?, uses[3..]);
    assert_eq!(Use::by_block(10).digest_starts_with(&[0x80]).count(&table).await?, 1);
    Ok(())
}

#[tokio::test]
async fn an_overloaded_index_gives_each_accessor_its_own_entity() -> Result<()> {
    let table = forum([post(1)]).await;
    let moderator = User { moderates: Some("rust".into()), ..user("bob") };
    Batch::write([user("ann").create(), moderator.create()]).send(&table).await?;
    assert_eq!(Post::by_topic("rust").all(&table).await?, [post(1)]);
    assert_eq!(User::by_topic("rust").all(&table).await?, [moderator]);

    let ann = get_raw(&table, "USER#ann", "PROFILE").await.unwrap();
    assert!(!ann.contains_key("gsi1_pk") && !ann.contains_key("gsi1_sk"), "{ann:?}");
    assert_eq!(ann["Type"], s("user"));
    Ok(())
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "TEAM#<team>", sk = "TASK#<id:02>")]
#[dynamo(lsi(name = "urgency", sort_key = number("priority")), index(by_priority, on = "urgency", sk = "<priority>"))]
#[dynamo(gsi(name = "owners", partition_key = "owner"), index(by_owner, on = "owners", pk = "<owner>"))]
#[dynamo(index(open, pk = "OPEN", sk = "<team>#<id:02>", when = |is_done| !*is_done))]
#[dynamo(gsi(name = "titles", project = keys))]
#[dynamo(index(by_title, on = "titles", pk = "TITLES", sk = "<title>", returns = Heading))]
struct Task {
    team: String,
    id: u8,
    title: String,
    priority: i32,
    owner: Option<String>,
    is_done: bool,
}

#[derive(Debug, PartialEq, DynamoProjection)]
#[dynamo(of = Task)]
struct Heading {
    id: u8,
    title: String,
}

async fn tasks() -> Result<testing::TestTable<Task>> {
    let rows = [(1, 10, Some("ann"), false), (2, -1, None, true), (3, 9, Some("ann"), true), (4, 9, None, false)];
    let tasks = rows.map(|(id, priority, owner, is_done)| {
        let team = "core".into();
        let title = format!("task #{id}");
        let owner = owner.map(Into::into);
        Task { team, id, title, priority, owner, is_done }
    });
    let table = testing::table().await?;
    Batch::write(tasks.iter().map(Task::create)).send(&table).await?;
    Ok(table)
}

fn ids(tasks: impl IntoIterator<Item = Task>) -> Vec<u8> {
    tasks.into_iter().map(|task| task.id).collect()
}

#[tokio::test]
async fn a_local_index_orders_the_partition_by_another_key() -> Result<()> {
    let table = tasks().await?;
    let query = || Task::by_priority("core").priority_in(..10).consistent();
    let first = query().page(&table, 2).await?;
    let mut found = ids(first.items.into_iter().chain(query().after(first.next).all(&table).await?));
    found[1..].sort_unstable();
    assert_eq!(found, [2, 3, 4]);
    assert_eq!(ids(Task::by_priority("core").descending().first(&table).await?), [1]);
    Ok(())
}

#[tokio::test]
async fn an_index_on_an_optional_attribute_needs_no_sort_key() -> Result<()> {
    let table = tasks().await?;
    let first = Task::by_owner("ann").page(&table, 1).await?;
    let mut found = ids(first.items.into_iter().chain(Task::by_owner("ann").after(first.next).all(&table).await?));
    found.sort_unstable();
    assert_eq!(found, [1, 3]);
    assert_eq!(ids(Task::by_owner("ann").filter(|t| t.is_done.eq(true)).all(&table).await?), [3]);
    Ok(())
}

#[tokio::test]
async fn an_index_with_a_rule_holds_the_items_that_pass_it() -> Result<()> {
    let table = tasks().await?;
    assert_eq!(ids(Task::open().all(&table).await?), [1, 4]);
    assert_eq!(ids(Task::open().team_eq("core").id_in(2..).all(&table).await?), [4]);
    assert!(!get_raw(&table, "TEAM#core", "TASK#02").await.unwrap().contains_key("open_pk"));
    Ok(())
}

#[tokio::test]
async fn a_keys_only_index_returns_what_its_keys_hold() -> Result<()> {
    let table = tasks().await?;
    let found = Task::by_title().title_in("task #3"..).all(&table).await?;
    assert_eq!(found, [3, 4].map(|id| Heading { id, title: format!("task #{id}") }));
    assert_eq!(Task::by_title().count(&table).await?, 4);
    let filtered = Task::by_title().filter(|t| t.is_done.eq(true)).all(&table).await;
    refused(filtered, ErrorKind::InvalidRequest, &["titles", "`is_done`"]);
    refused(Task::by_title().select::<Task>().all(&table).await, ErrorKind::InvalidRequest, &["titles"]);
    Ok(())
}
