//! The snapshot as a file: its frozen format, its other spellings, damage, and the one-line test.

use std::path::{Path, PathBuf};
use std::process::Command;

use dynamo_entity::ErrorKind::InvalidFile;
use dynamo_entity::prelude::*;
use dynamo_entity::tooling::{Impact, Snapshot};
use serde::{Deserialize, Serialize};

use crate::awkward::{Forum, golden};
use crate::support::refused;

fn scratch(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{name}.json", std::process::id()));
    std::fs::remove_file(&path).ok();
    path
}

#[test]
fn version_2_is_frozen() {
    assert_eq!(Snapshot::of::<Forum>().to_string(), golden("snapshot-2.json"));
}

#[test]
fn version_1_is_read_and_shows_only_what_the_crate_now_reads_otherwise() {
    let text = golden("snapshot-1.json");
    let released: Snapshot = text.parse().unwrap();
    assert_eq!((released.to_string(), released.changes_since(&released)), (text, Vec::new()));
    let changes = Snapshot::of::<Forum>().changes_since(&released);
    let lines: Vec<_> =
        changes.iter().map(|change| format!("{}: {}", change.subject(), change.description())).collect();
    let expected = [
        "Reply.expires: a value of zero was \"expired\", and is an error",
        "Thread.day: where an item lacks it, it is no longer read from an index key",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn against_version_1_each_field_that_an_index_key_stood_in_for_gets_a_line() {
    #[derive(DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "TASK#<id>", sk = "TASK", gsi(name = "by_rank", partition_key = number("rank")))]
    #[dynamo(index(by_owner, pk = "OWNER#<owner>", sk = "<state>#<title>#<id>"), index(by_rank, pk = "<rank>"))]
    #[dynamo(index(by_desk, pk = "DESK#<desk>", sk = "TASK"))]
    struct Task {
        #[serde(default)]
        id: String,
        owner: Option<String>,
        #[serde(default)]
        state: String,
        title: String,
        rank: Option<u32>,
        #[dynamo(key_only)]
        desk: Option<String>,
        note: Option<String>,
        #[dynamo(ttl(zero = "expired"))]
        expires: u64,
    }

    let now = Snapshot::of::<Task>();
    let released =
        now.to_string().replace("version\": 2", "version\": 1").replace(",\n          \"zero\": \"expired\"", "");
    let changes = now.changes_since(&released.parse().unwrap());
    assert_eq!(changes.iter().map(|change| change.subject()).collect::<Vec<_>>(), ["Task.owner", "Task.state"]);
    assert!(changes.iter().all(|change| change.advice().unwrap().contains("`key_only`")));

    let never = now.changes_since(&now.to_string().replace("\"expired\"", "\"never\"").parse().unwrap());
    assert_eq!((never.len(), never[0].subject(), never[0].impact()), (1, "Task.expires", Impact::StrandsData));
}

#[test]
fn line_ends_indentation_order_and_a_byte_order_mark_mean_nothing() {
    let text = golden("snapshot-2.json");
    let mut sorted: serde_json::Value = serde_json::from_str(&text).unwrap();
    sorted.sort_all_objects();
    let spellings =
        [text.replace('\n', "\r\n"), text.replace("  ", "\t"), format!("\u{feff}{text}"), sorted.to_string()];
    for spelling in spellings {
        assert_eq!(spelling.parse::<Snapshot>().unwrap(), Snapshot::of::<Forum>());
    }
}

#[test]
fn a_damaged_file_is_an_error_that_names_the_cause() {
    let text = golden("snapshot-2.json");
    for (damaged, cause) in [
        (String::new(), "EOF"),
        ("{}".to_owned(), "snapshot_version"),
        (text[..text.len() / 2].to_owned(), "EOF"),
        (text.replacen("  \"key\"", "<<<<<<< HEAD\n  \"key\"", 1), "line 3"),
        (text.replace("\"shadows\"", "\"shadow\""), "unknown field `shadow`"),
        (text.replace("\"key_only\"", "\"keyonly\""), "unknown variant `keyonly`"),
        (text.replace("M#<id>", "M#<id"), "lacks a `>`"),
        (text.replace("M#<id>", "M#<key>"), "Member refers to `key`"),
        (text.replace("\"Reply\": {", "\"Member\": {"), "`Member` is there twice"),
    ] {
        refused(damaged.parse::<Snapshot>(), InvalidFile, &["damaged", cause]);
    }
}

#[test]
fn a_newer_version_asks_for_an_upgrade() {
    let newer = r#"{ "snapshot_version": 3, "anything": [] }"#;
    refused(newer.parse::<Snapshot>(), InvalidFile, &["version 3", "upgrade"]);
}

#[test]
fn a_missing_file_is_named() {
    refused(Snapshot::read("no-such.json"), InvalidFile, &["cannot read", "no-such.json"]);
}

/// The test that a user writes. The next one runs it on other files, in processes with their own environment.
#[test]
fn the_design_matches_its_snapshot() {
    let path = std::env::var("SNAPSHOT_UNDER_TEST").unwrap_or("tests/suite/golden/snapshot-2.json".into());
    Snapshot::of::<Forum>().assert_matches(path);
}

#[test]
fn the_one_line_test_fails_until_a_change_is_accepted() {
    let path = scratch("design");
    let current = golden("snapshot-2.json");
    let run = |switch: &str| {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["--exact", "snapshot_files::the_design_matches_its_snapshot", "--nocapture"]);
        let output = test.env("SNAPSHOT_UNDER_TEST", &path).env("DYNAMO_SNAPSHOT", switch).output().unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
    };
    let stored = || std::fs::read_to_string(&path).ok();

    assert!(run("").unwrap_err().contains("DYNAMO_SNAPSHOT=accept"));
    assert_eq!(stored(), None);
    assert_eq!((run("accept"), run(""), stored()), (Ok(()), Ok(()), Some(current.clone())));

    let earlier = current.replace("M#<id>", "MEMBER#<id>");
    std::fs::write(&path, &earlier).unwrap();
    let failure = run("").unwrap_err();
    assert!(failure.contains("[strands stored data] Member: its primary key changes from `MEMBER#<id>`"), "{failure}");
    assert_eq!(stored(), Some(earlier));
    assert_eq!((run("accept"), stored()), (Ok(()), Some(current.clone())));

    let newer = current.replace("\"snapshot_version\": 2", "\"snapshot_version\": 3");
    std::fs::write(&path, &newer).unwrap();
    assert!(run("accept").unwrap_err().contains("version 3"));
    assert_eq!(stored(), Some(newer));
    std::fs::remove_file(path).unwrap();
}
