//! `all`, `first`, `count`, `page` and `stream`, and what each of them reads.

use dynamo_entity::prelude::*;
use dynamo_entity::testing::{Fault, Faults};
use dynamo_entity::{ErrorKind, Result};
use futures_util::StreamExt as _;

use super::forum::{Post, forum, ids, pages, post};
use crate::support::{item, put_raw, refused, s};

fn liked(id: u32, is_liked: bool) -> Post {
    Post { likes: is_liked.into(), ..post(id) }
}

/// Returns a post so large that thirty of them take three pages of 1 MB.
fn large(id: u32) -> Post {
    Post { body: "x".repeat(90_000), ..post(id) }
}

#[tokio::test]
async fn a_rare_filter_fills_its_pages_in_few_requests() -> Result<()> {
    let fresh = forum((0..5_000).map(|id| liked(id, [3, 2_500, 4_990].contains(&id)))).await;
    let (table, meter) = fresh.metered();
    assert_eq!(pages(Post::query("ann").filter(|p| p.likes.gt(0)), &table, 2).await, [&[3, 2_500][..], &[4_990]]);
    assert!(meter.requests() <= 12, "{meter:?}");

    meter.reset();
    let page = Post::query("ann").filter(|p| p.id.lt(200)).page(&table, 200).await?;
    assert_eq!((page.items.len(), page.next), (200, None));
    assert!(meter.requests() <= 7, "the search for one more result crept: {meter:?}");
    Ok(())
}

#[tokio::test]
async fn the_last_page_has_no_cursor_even_when_it_is_full() {
    let fresh = forum((0..20).map(post)).await;
    let (table, meter) = fresh.metered();
    let all: Vec<_> = (0..20).collect();
    assert_eq!(pages(Post::query("ann"), &table, 20).await, [&all[..]]);
    assert_eq!(meter.requests(), 1);
    assert_eq!(pages(Post::query("ann"), &table, 10).await, [&all[..10], &all[10..]]);
    assert_eq!(pages(Post::query("ann"), &table, usize::MAX).await, [all]);
    assert_eq!(pages(Post::query("bob"), &table, 1).await, [[0; 0]]);
    refused(Post::query("ann").page(&table, 0).await, ErrorKind::InvalidRequest, &["page"]);
}

#[tokio::test]
async fn items_with_one_index_key_come_once_each_in_both_directions() {
    let table = forum((0..12).map(|id| liked(id, id >= 6))).await;
    let query = || Post::by_topic("rust").likes_in(0..=1);
    for (ascending, found) in
        [(true, pages(query(), &table, 1).await), (false, pages(query().descending(), &table, 1).await)]
    {
        let mut found = found.concat();
        assert!(found[..6].iter().all(|id| (*id < 6) == ascending), "{found:?}");
        found.sort_unstable();
        assert_eq!(found, (0..12).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn all_and_count_follow_pages_past_a_megabyte() -> Result<()> {
    let fresh = forum((0..30).map(large)).await;
    let (table, meter) = fresh.metered();
    assert_eq!(Post::query("ann").count(&table).await?, 30);
    assert!(meter.requests() >= 3);
    assert_eq!(ids(&Post::query("ann").all(&table).await?), (0..30).collect::<Vec<_>>());
    assert_eq!(Post::query("ann").page(&table, 25).await?.items.len(), 25);
    Ok(())
}

#[tokio::test]
async fn a_stream_reads_a_page_only_when_the_last_is_used_up() -> Result<()> {
    let fresh = forum((0..10).map(post)).await;
    let (table, meter) = fresh.metered();
    let mut stream = Post::query("ann").read_at_most(4).stream(&table);
    assert_eq!(meter.requests(), 0);
    for id in 0..10 {
        assert_eq!(stream.try_next().await?, Some(post(id)));
        tokio::task::yield_now().await;
        assert_eq!(meter.requests(), u64::from(id / 4 + 1));
    }
    assert_eq!((stream.try_next().await?, stream.try_next().await?, meter.requests()), (None, None, 3));
    Ok(())
}

#[tokio::test]
async fn a_stream_goes_on_after_a_bad_item_and_ends_after_a_failed_request() {
    let table = forum([post(1), post(3)]).await;
    put_raw(&table, item([("pk", s("USER#ann")), ("sk", s("POST#00002"))])).await;
    let outcome = |post: Result<Post>| post.map(|post| post.id).map_err(|error| error.kind());
    let outcomes: Vec<_> = Post::query("ann").stream(&table).map(outcome).collect().await;
    assert_eq!(outcomes, [Ok(1), Err(ErrorKind::Decode), Ok(3)]);

    let throttled = table.with_faults(&Faults::seeded(1).with(Fault::Throttle, 1.0));
    let outcomes: Vec<_> = Post::query("ann").stream(&throttled).map(outcome).collect().await;
    assert_eq!(outcomes, [Err(ErrorKind::Throttled)]);
}

#[tokio::test]
async fn take_and_first_count_results_and_read_little() -> Result<()> {
    let fresh = forum((0..100).map(|id| liked(id, id % 10 == 9))).await;
    let (table, meter) = fresh.metered();
    assert_eq!(Post::query("ann").descending().first(&table).await?.map(|post| post.id), Some(99));
    assert_eq!(ids(&Post::query("ann").take(3).all(&table).await?), [0, 1, 2]);
    assert_eq!(Post::query("ann").take(0).first(&table).await?, None);
    assert_eq!((meter.requests(), meter.items_read()), (2, 4));

    let query = || Post::query("ann").filter(|p| p.likes.gt(0));
    assert_eq!(ids(&query().take(3).all(&table).await?), [9, 19, 29]);
    assert_eq!((query().take(4).count(&table).await?, query().take(40).count(&table).await?), (4, 10));
    assert_eq!(query().take(2).stream(&table).count().await, 2);
    Ok(())
}

#[tokio::test]
async fn a_page_with_room_for_all_that_is_taken_is_the_last() -> Result<()> {
    let table = forum((0..10).map(post)).await;
    for (take, length, has_next) in [(0, 0, false), (2, 2, false), (3, 3, false), (4, 3, true)] {
        let page = Post::query("ann").take(take).page(&table, 3).await?;
        assert_eq!((page.items.len(), page.next.is_some()), (length, has_next), "take({take})");
    }
    Ok(())
}

#[tokio::test]
async fn read_at_most_gives_short_pages_that_lose_nothing() -> Result<()> {
    let fresh = forum((0..25).map(|id| liked(id, [0, 1, 2, 24].contains(&id)))).await;
    let (table, meter) = fresh.with_plain_cursors().metered();
    let query = || Post::query("ann").filter(|p| p.likes.gt(0));
    let page = query().read_at_most(10).page(&table, 5).await?;
    assert_eq!((ids(&page.items), meter.items_read()), (vec![0, 1, 2], 10));
    assert_eq!(Post::query("ann").after(page.next).first(&table).await?, Some(post(10)));
    assert_eq!(pages(query().read_at_most(10), &table, 2).await, [&[0, 1][..], &[2], &[], &[24]]);
    refused(query().read_at_most(0).all(&table).await, ErrorKind::InvalidRequest, &["read_at_most(0)"]);
    Ok(())
}

/// DynamoDB refuses a start key at the end of the range. Local servers accept one, so the test counts requests.
#[tokio::test]
async fn no_request_starts_at_the_bound_where_its_walk_ends() -> Result<()> {
    let fresh = forum((0..6).map(post)).await;
    let (table, meter) = fresh.metered();
    let query = || Post::query("ann").id_in(1..=4).read_at_most(2);
    assert_eq!(ids(&query().all(&table).await?), [1, 2, 3, 4]);
    assert_eq!(ids(&query().descending().all(&table).await?), [4, 3, 2, 1]);
    assert_eq!(ids(&Post::query("ann").id_eq(2).read_at_most(1).all(&table).await?), [2]);
    assert_eq!(meter.requests(), 5);
    Ok(())
}

#[tokio::test]
async fn chunks_are_fetched_only_for_the_results_at_hand() -> Result<()> {
    #[derive(Debug, PartialEq, DynamoEntity, serde::Serialize, serde::Deserialize)]
    #[dynamo(pk = "NOTES", sk = "HEAD#<id:03>")]
    struct Note {
        id: u8,
        #[dynamo(chunk("TEXT#<id:03>", value))]
        text: String,
    }
    let notes: Vec<_> = (0..130).map(|id| Note { id, text: id.to_string() }).collect();
    let fresh = dynamo_entity::testing::table::<Note>().await?;
    for item in notes.iter().flat_map(|note| note.to_items().unwrap()) {
        put_raw(&fresh, item).await;
    }
    let (table, meter) = fresh.metered();
    let page = Note::query().page(&table, 5).await?;
    assert_eq!((&page.items[..], page.next.is_some()), (&notes[..5], true));
    assert_eq!(meter.items_read(), 6 + 5, "one head shows that there is more, and needs no chunk");

    meter.reset();
    let mut stream = Note::query().stream(&table);
    assert_eq!(stream.try_next().await?.as_ref(), notes.first());
    assert_eq!(meter.items_read(), 100 + 100);
    assert_eq!(stream.map(Result::unwrap).collect::<Vec<_>>().await, notes[1..]);
    Ok(())
}

#[tokio::test]
async fn each_item_that_pages_pass_over_is_counted_once() -> Result<()> {
    let fresh = forum((0..4).map(post)).await;
    for near_miss in ["POST#000010", "POST#7"] {
        put_raw(&fresh, item([("pk", s("USER#ann")), ("sk", s(near_miss))])).await;
    }
    for size in 1..=5 {
        let (table, meter) = fresh.metered();
        assert_eq!(pages(Post::query("ann").skip_unreadable(), &table, size).await.concat(), [0, 1, 2, 3]);
        assert_eq!(meter.items_skipped(), 2, "pages of {size}");
    }
    Ok(())
}
