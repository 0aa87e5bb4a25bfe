//! Any text as a cursor, and any keys inside a cursor whose checksums fit.

use std::sync::LazyLock;

use base64_simd::URL_SAFE_NO_PAD;
use dynamo_entity::prelude::*;
use dynamo_entity::{Cursor, ErrorKind};
use serde::{Deserialize, Serialize};

use crate::canned::Canned;

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "USER#<author>", sk = "POST#<topic>#<id:05>")]
#[dynamo(gsi(name = "by_score", partition_key = "topics", sort_key = number("scores")))]
#[dynamo(gsi(name = "by_digest", partition_key = "all", sort_key = binary("digests")))]
#[dynamo(index(by_score, pk = "TOPIC#<topic>", sk = "<score>"))]
#[dynamo(index(by_digest, pk = "ALL", sk = "<digest>"))]
struct Post {
    author: String,
    topic: String,
    id: u32,
    score: i64,
    digest: Vec<u8>,
}

/// For each read, what its cursors' first checksum is of, and keys that it accepts.
const READS: [(&str, &[&str]); 6] = [
    ("Post\n\n0\nUSER#ann", &["POST#rust#00003"]),
    ("Post\n\n1\nUSER#ann", &["POST#c#00003"]),
    ("Post\nby_score\n0\nTOPIC#rust", &["7", "POST#rust#00003", "USER#ann"]),
    ("Post\nby_score\n1\nTOPIC#rust", &["-1.5E+1", "POST#rust#00003", "USER#ann"]),
    ("Post\nby_digest\n0\nALL", &["0aff", "POST#rust#00003", "USER#ann"]),
    ("Post\n", &["POST#rust#00003", "USER#ann"]),
];

static CANNED: LazyLock<Canned> = LazyLock::new(Canned::default);
static TABLE: LazyLock<Table<Post>> = LazyLock::new(|| CANNED.table());

pub fn check(input: &[u8]) {
    parse(&String::from_utf8_lossy(input));
    if let Some(forged) = parse(&with_checksum([&[2], input].concat())) {
        let result = crate::RUNTIME.block_on(Post::scan().after(forged).all(&TABLE.with_cursor_keys([[7; 32]])));
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidCursor);
    }
    if let Some((read, keys)) = input.split_first() {
        let read = usize::from(*read) % READS.len();
        parse(&plain(read, keys)).map(|cursor| resume(read, cursor));
    }
}

fn parse(text: &str) -> Option<Cursor> {
    let cursor = text.parse::<Cursor>().inspect_err(|error| assert_eq!(error.kind(), ErrorKind::InvalidCursor)).ok()?;
    assert_eq!(cursor.to_string(), text);
    Some(cursor)
}

fn plain(read: usize, keys: &[u8]) -> String {
    with_checksum([&[1], &crc32fast::hash(READS[read].0.as_bytes()).to_be_bytes()[..], keys].concat())
}

fn with_checksum(mut bytes: Vec<u8>) -> String {
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    URL_SAFE_NO_PAD.encode_to_string(bytes)
}

/// Whether the read takes the cursor. If so, what it sends is JSON, and starts in its own partition.
fn resume(read: usize, cursor: Cursor) -> bool {
    CANNED.answer(r#"{"Items":[]}"#);
    macro_rules! send {
        ($read:expr) => {
            crate::RUNTIME.block_on($read.after(cursor).all(&*TABLE))
        };
    }
    let result = match read {
        0 => send!(Post::query("ann").topic_eq("rust").id_in(2..=40)),
        1 => send!(Post::query("ann").topic_in("b".."d").descending()),
        2 => send!(Post::by_score("rust").score_in(-20..=20)),
        3 => send!(Post::by_score("rust").score_in(..20).descending()),
        4 => send!(Post::by_digest()),
        _ => send!(Post::scan()),
    };
    let sent = CANNED.sent();
    if let Err(error) = &result {
        assert_eq!((error.kind(), &sent), (ErrorKind::InvalidCursor, &None), "{error}");
    }
    let partition = match read {
        0 | 1 => Some(("pk", "USER#ann")),
        2 | 3 => Some(("topics", "TOPIC#rust")),
        4 => Some(("all", "ALL")),
        _ => None,
    };
    if let Some((start, (name, key))) = sent.as_ref().and_then(|sent| sent.get("ExclusiveStartKey")).zip(partition) {
        assert_eq!(start[name]["S"], key);
    }
    result.is_ok()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = |read: u8| {
        let keys: Vec<u8> = READS[usize::from(read)].1.iter().flat_map(|key| key.bytes().chain([0xff])).collect();
        let text = plain(read.into(), &keys);
        assert!(resume(read.into(), parse(&text).unwrap()), "read {read} refuses its own seed");
        [[vec![read], keys].concat(), text.into_bytes()]
    };
    (0..6).flat_map(seeds).collect()
}
