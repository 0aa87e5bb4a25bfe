//! Cursors that are passed around as text, outlive their items, or come back altered.

use dynamo_entity::prelude::*;
use dynamo_entity::{Cursor, ErrorKind, Page, Result};

use super::forum::{Forum, Post, User, forum, ids, post};
use crate::support::refused;

/// The cursor after Ann's post of this id.
async fn after(table: &Table<Forum>, id: u32) -> Cursor {
    Post::query("ann").id_in(id..).page(table, 1).await.unwrap().next.unwrap()
}

#[tokio::test]
async fn a_cursor_is_url_safe_text_and_goes_through_serde() -> Result<()> {
    let table = forum((0..3).map(|id| Post { author: "é ?&/+😀".into(), ..post(id) })).await;
    let page = Post::by_topic("rust").page(&table, 1).await?;
    let text = page.next.as_ref().unwrap().to_string();
    assert!(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)), "{text}");
    let json = serde_json::to_value(&page).unwrap();
    assert_eq!(json["next"], text);
    assert_eq!(serde_json::from_value::<Page<Post>>(json).unwrap(), page);
    assert_eq!(Post::by_topic("rust").after(text.parse::<Cursor>()?).count(&table).await?, 2);
    Ok(())
}

#[tokio::test]
async fn another_entity_index_partition_or_direction_refuses_a_cursor() {
    let fresh = forum((0..3).map(post)).await;
    let cursor = after(&fresh, 0).await;
    let (table, meter) = fresh.metered();
    let refusals = [
        Post::query("bob").after(cursor.clone()).count(&table).await,
        Post::query("ann").descending().after(cursor.clone()).count(&table).await,
        Post::by_topic("rust").after(cursor.clone()).count(&table).await,
        User::query("ann").after(cursor.clone()).count(&table).await,
        Post::scan().after(cursor.clone()).count(&table).await,
        Post::query("bob").after(cursor).page(&table, 1).await.map(|page| page.items.len()),
    ];
    for refusal in refusals {
        refused(refusal, ErrorKind::InvalidCursor, &["not from this read"]);
    }
    assert_eq!(meter.requests(), 0);
}

#[tokio::test]
async fn a_cut_edited_or_huge_cursor_does_not_parse() {
    let text = after(&*forum((0..2).map(post)).await, 0).await.to_string();
    let cut = (0..text.len()).map(|length| text[..length].to_owned());
    let edited = (0..text.len()).flat_map(|at| {
        let others = ["A", "z", "_", "=", "é", ""].into_iter().filter(|other| **other != text[at..=at]);
        others.map(|other| [&text[..at], other, &text[at + 1..]].concat()).collect::<Vec<_>>()
    });
    for damaged in cut.chain(edited).chain([format!("{text}A"), "A".repeat(1 << 20), text.repeat(40_000)]) {
        let error = refused(damaged.parse::<Cursor>(), ErrorKind::InvalidCursor, &["cursor"]);
        assert!(error.to_string().len() < 100);
        assert!(serde_json::from_value::<Cursor>(damaged.into()).is_err());
    }
}

/// Forges a cursor of Ann's posts that has arbitrary keys and valid checksums.
fn forged(keys: &[&str]) -> Cursor {
    let mut bytes = [&[1], &crc32fast::hash(b"Post\n\n0\nUSER#ann").to_be_bytes()[..]].concat();
    bytes.extend(keys.iter().flat_map(|key| key.bytes().chain([0xff])));
    with_checksum(bytes)
}

pub fn with_checksum(mut bytes: Vec<u8>) -> Cursor {
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    let text = aws_smithy_types::base64::encode(bytes).replace('+', "-").replace('/', "_");
    text.trim_end_matches('=').parse().unwrap()
}

#[tokio::test]
async fn a_cursor_with_other_keys_and_a_right_checksum_stays_inside_the_range() -> Result<()> {
    let table = forum((0..6).map(post).chain([Post { author: "bob".into(), ..post(3) }])).await;
    let read = |keys: &[&str]| Post::query("ann").id_in(2..=4).after(forged(keys)).all(&table);
    for (key, expected) in [("A", &[2, 3, 4][..]), ("POST#00002x", &[3, 4]), ("PROFILE", &[]), ("\u{10ffff}", &[])] {
        assert_eq!(ids(&read(&[key]).await?), expected);
    }
    for keys in [&[][..], &[""], &["POST#00002", "USER#bob"], &[&"x".repeat(1_025)]] {
        refused(read(keys).await, ErrorKind::InvalidCursor, &["Post"]);
    }
    Ok(())
}

#[tokio::test]
async fn an_old_cursor_goes_on_where_it_stopped_and_stays_inside_the_range() -> Result<()> {
    let fresh = forum((0..10).map(post)).await;
    let cursor = after(&fresh, 4).await;
    Post::delete("ann", 4).send(&fresh).await?;
    let (table, meter) = fresh.metered();
    for (range, expected) in [(2..=6, &[5, 6][..]), (4..=5, &[5]), (7..=8, &[7, 8]), (0..=4, &[]), (0..=2, &[])] {
        assert_eq!(ids(&Post::query("ann").id_in(range).after(cursor.clone()).all(&table).await?), expected);
    }
    assert_eq!(meter.requests(), 3);

    let cursor = Post::query("ann").descending().page(&table, 4).await?.next;
    for (range, expected) in [(3..=8, &[5, 3][..]), (1..=2, &[2, 1]), (6..=9, &[]), (8..=9, &[])] {
        let query = Post::query("ann").id_in(range).descending().after(cursor.clone());
        assert_eq!(ids(&query.all(&table).await?), expected);
    }
    Ok(())
}

#[tokio::test]
async fn the_longest_keys_fit_in_a_cursor() -> Result<()> {
    let table = forum((0..2).map(|id| Post { author: "x".repeat(2_043), ..post(id) })).await;
    let cursor: Cursor = Post::by_topic("rust").page(&table, 1).await?.next.unwrap().to_string().parse()?;
    assert_eq!(Post::by_topic("rust").after(cursor).count(&table).await?, 1);
    Ok(())
}
