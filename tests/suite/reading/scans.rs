//! Scans of one entity and of the table, whole and in segments.

use dynamo_entity::prelude::*;
use dynamo_entity::testing::TestTable;
use dynamo_entity::{ErrorKind, Item, Result};
use futures_util::TryStreamExt as _;

use super::forum::{Forum, Post, User, forum, ids, pages, post, user};
use crate::support::{item, put_raw, refused, s};

fn stray() -> Item {
    item([("pk", s("USER#ann")), ("sk", s("POST#draft"))])
}

/// Forty posts in twenty partitions, a user with a unique marker, and an item of no entity.
async fn mixed() -> TestTable<Forum> {
    let table = forum((0..40).map(|id| Post { author: format!("u{}", id / 2), ..post(id) })).await;
    user("ann").create().send(&table).await.unwrap();
    put_raw(&table, stray()).await;
    table
}

#[track_caller]
fn assert_every_post(mut found: Vec<u32>) {
    found.sort_unstable();
    assert_eq!(found, (0..40).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_scan_of_an_entity_returns_it_alone() -> Result<()> {
    let table = mixed().await;
    assert_every_post(ids(&Post::scan().consistent().all(&table).await?));
    assert_eq!(User::scan().all(&table).await?, [user("ann")]);
    assert_eq!(Post::scan().filter(|p| p.id.lt(5).or(p.author.eq("u19"))).count(&table).await?, 7);
    let paged = pages(Post::scan(), &table, 8).await;
    assert_eq!(paged.iter().map(Vec::len).collect::<Vec<_>>(), [8; 5]);
    assert_every_post(paged.concat());
    Ok(())
}

#[tokio::test]
async fn a_scan_of_the_table_gives_unclaimed_items_to_other_and_hides_markers() -> Result<()> {
    let table = mixed().await;
    let mut found = Forum::scan().all(&table).await?;
    assert_eq!((found.len(), Forum::scan().count(&table).await?), (42, 42));
    found.retain(|any| !matches!(any, Forum::Post(_)));
    found.sort_by_key(|any| matches!(any, Forum::Other(_)));
    assert_eq!(found, [Forum::User(user("ann")), Forum::Other(stray())]);
    Ok(())
}

#[test]
fn from_item_picks_the_variant() -> Result<()> {
    assert_eq!(Forum::from_item(post(1).to_item()?)?, Forum::Post(post(1)));
    assert_eq!(Forum::from_item(user("ann").to_item()?)?, Forum::User(user("ann")));
    assert_eq!(Forum::from_item(stray())?, Forum::Other(stray()));
    refused(Forum::from_item(Item::new()), ErrorKind::Decode, &["primary key"]);
    refused(Post::from_item(user("ann").to_item()?), ErrorKind::Decode, &["PROFILE", "Post"]);
    Ok(())
}

#[tokio::test]
async fn segments_read_together_return_everything_once() -> Result<()> {
    let fresh = mixed().await;
    let (table, meter) = fresh.metered();
    let scan = || Post::scan().segments(4);
    assert_every_post(ids(&scan().all(&table).await?));
    assert_eq!(meter.requests(), 4);
    assert_every_post(scan().read_at_most(3).stream(&table).map_ok(|post| post.id).try_collect().await?);
    assert_every_post(pages(scan(), &table, 15).await.concat());
    assert_eq!(scan().take(7).all(&table).await?.len(), 7);
    assert!(scan().first(&table).await?.is_some());
    assert_eq!(Forum::scan().segments(70).count(&table).await?, 42);
    Ok(())
}

#[tokio::test]
async fn single_segments_share_the_table_and_not_their_cursors() -> Result<()> {
    let table = mixed().await;
    let mut found = Vec::new();
    for which in 0..3 {
        found.extend(pages(Post::scan().segment(which, 3), &table, 6).await.concat());
    }
    assert_every_post(found);
    let cursor = Post::scan().segment(0, 2).page(&table, 1).await?.next;
    refused(Post::scan().segment(1, 2).after(cursor).all(&table).await, ErrorKind::InvalidCursor, &["Post"]);
    for scan in [Post::scan().segment(3, 3), Post::scan().segments(0), Post::scan().segments(1_000_001)] {
        refused(scan.all(&table).await, ErrorKind::InvalidRequest, &["segment"]);
    }
    Ok(())
}
