//! Cursors that show nothing, and the pages that are refused without them.

use std::collections::BTreeSet;

use aws_smithy_types::base64;
use dynamo_entity::ErrorKind::{InvalidCursor, InvalidRequest};
use dynamo_entity::prelude::*;
use dynamo_entity::{Cursor, Result};

use super::cursors::with_checksum;
use super::forum::{Forum, Post, User, forum, ids, pages, post, user};
use crate::support::refused;

const CURRENT: [u8; 32] = [7; 32];
const PREVIOUS: [u8; 32] = [3; 32];

fn bytes_of(cursor: &Cursor) -> Vec<u8> {
    let text = cursor.to_string().replace('-', "+").replace('_', "/");
    base64::decode(format!("{text}{}", "=".repeat(text.len().next_multiple_of(4) - text.len()))).unwrap()
}

fn shows(cursor: &Cursor, text: &str) -> bool {
    String::from_utf8_lossy(&bytes_of(cursor)).contains(text)
}

async fn first_cursor(table: &Table<Forum>) -> Cursor {
    Post::query("ann").page(table, 1).await.unwrap().next.unwrap()
}

#[tokio::test]
async fn a_page_under_read_at_most_is_refused_without_keys_before_anything_is_read() -> Result<()> {
    #[derive(Debug, DynamoCollection)]
    struct Profile {
        posts: Vec<Post>,
    }

    let fresh = forum((0..3).map(post)).await;
    let (table, meter) = fresh.metered();
    let query = || Post::query("ann").read_at_most(100);
    let fixes = &["read_at_most", "with_cursor_keys", "with_plain_cursors"];
    refused(query().page(&table, 10).await, InvalidRequest, fixes);
    refused(Post::scan().read_at_most(100).page(&table, 10).await, InvalidRequest, fixes);
    refused(Profile::of(query()).page(&table, 10).await, InvalidRequest, fixes);
    refused(query().page(&table.with_cursor_keys([CURRENT; 0]), 10).await, InvalidRequest, &["no key"]);
    assert_eq!(meter.requests(), 0);
    assert_eq!(Profile::of(query()).all(&table).await?.posts.len(), 3);
    Ok(())
}

#[tokio::test]
async fn a_sealed_cursor_does_not_show_the_key_of_an_item_that_a_filter_hid() -> Result<()> {
    let table = forum((0..3).map(post)).await;
    let query = || Post::query("ann").filter(|p| p.likes.gt(0)).read_at_most(1);
    let plain = query().page(&table.with_plain_cursors(), 5).await?.next.unwrap();
    let sealed = query().page(&table.with_cursor_keys([CURRENT]), 5).await?.next.unwrap();
    assert!(shows(&plain, "POST#00000") && !shows(&sealed, "POST#"));
    Ok(())
}

#[tokio::test]
async fn the_sealed_cursors_of_a_scan_show_neither_other_items_keys_nor_their_lengths() -> Result<()> {
    let fresh = forum([]).await;
    for name in ["bo", "christopher"] {
        user(name).create().send(&fresh).await?;
    }
    let table = fresh.with_cursor_keys([CURRENT]);
    let (mut cursor, mut lengths) = (None, Vec::new());
    while let Some(next) = Post::scan().after(cursor).read_at_most(1).page(&table, 5).await?.next {
        assert!(!shows(&next, "example.com") && !shows(&next, "USER#"));
        lengths.push(next.to_string().len());
        cursor = Some(next);
    }
    assert!(lengths.len() >= 3 && BTreeSet::from_iter(lengths).len() == 1);
    Ok(())
}

#[tokio::test]
async fn sealed_cursors_page_through_the_table_and_an_index_as_text() -> Result<()> {
    let long = Post { author: "x\0".repeat(1_021), likes: 1, ..post(5) };
    let fresh = forum((0..3).map(post).chain([long, Post { likes: 2, ..post(9) }])).await;
    let table = fresh.with_cursor_keys([CURRENT]).metered().0.coalescing();
    assert_eq!(pages(Post::query("ann").descending(), &table, 3).await, [&[9, 2, 1][..], &[0]]);
    let cursor: Cursor = Post::by_topic("rust").page(&table, 4).await?.next.unwrap().to_string().parse()?;
    assert_eq!(ids(&Post::by_topic("rust").after(cursor).all(&table).await?), [9]);
    Ok(())
}

#[tokio::test]
async fn the_first_key_seals_and_every_key_opens() -> Result<()> {
    let fresh = forum((0..3).map(post)).await;
    let [old, both, new] = [&[PREVIOUS][..], &[CURRENT, PREVIOUS], &[CURRENT]].map(|keys| fresh.with_cursor_keys(keys));
    let rest = |cursor| Post::query("ann").after(cursor);
    assert_eq!(rest(first_cursor(&old).await).count(&both).await?, 2);
    assert_eq!(rest(first_cursor(&both).await).count(&new).await?, 2);
    refused(rest(first_cursor(&old).await).count(&new).await, InvalidCursor, &["keys sealed it"]);
    refused(rest(first_cursor(&fresh).await).count(&new).await, InvalidCursor, &["plain"]);
    refused(rest(first_cursor(&new).await).count(&fresh).await, InvalidCursor, &["with_cursor_keys"]);
    assert_eq!(rest(first_cursor(&fresh).await).count(&new.with_plain_cursors()).await?, 2);
    assert_ne!(first_cursor(&new).await, first_cursor(&new).await);
    Ok(())
}

#[tokio::test]
async fn a_sealed_cursor_is_refused_by_another_read_and_after_any_edit() {
    let fresh = forum((0..3).map(post)).await;
    let cursor = first_cursor(&fresh.with_cursor_keys([CURRENT])).await;
    let (table, meter) = fresh.with_cursor_keys([CURRENT]).metered();
    let mut refusals = vec![
        Post::query("bob").after(cursor.clone()).count(&table).await,
        Post::query("ann").descending().after(cursor.clone()).count(&table).await,
        User::query("ann").after(cursor.clone()).count(&table).await,
    ];
    let bytes = bytes_of(&cursor);
    let content = &bytes[..bytes.len() - 4];
    let flipped = (1..content.len()).map(|at| [&content[..at], &[content[at] ^ 1], &content[at + 1..]].concat());
    for edited in flipped.chain((1..content.len()).map(|length| content[..length].to_vec())) {
        refusals.push(Post::query("ann").after(with_checksum(edited)).count(&table).await);
    }
    for refusal in refusals {
        refused(refusal, InvalidCursor, &["not from this read"]);
    }
    assert_eq!(meter.requests(), 0);
}

/// The text was sealed by another implementation of the cipher, from the format in the manual.
#[tokio::test]
async fn a_sealed_cursor_in_the_documented_format_opens() -> Result<()> {
    let fresh = forum((0..3).map(post)).await;
    let cursor: Cursor = "AgABAgMEBQYHCAkKCwwNDg8QERITFBUWF_hY-NHZLGuVFfZ-R-bir6xf1jgXFPc3cfMdt4GazJ\
        SXAz6PbPWUXvAW4TR9N6zw_P53S8yEcADa2ACv_aqBypmqtWzWGj7Jdr5SxDECvMv5jpZ8Ug"
        .parse()?;
    assert_eq!(ids(&Post::query("ann").after(cursor).all(&fresh.with_cursor_keys([CURRENT])).await?), [2]);
    Ok(())
}
