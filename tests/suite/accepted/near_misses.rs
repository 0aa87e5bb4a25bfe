//! Designs that are one step from a compile error.

use dynamo_entity::prelude::*;
use dynamo_entity::{ErrorKind, testing};
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{assert_told_apart, keys};
use crate::support::refused;

macro_rules! entities {
    ($table:ident: $($entity:ident $sort:literal $fields:tt $(=> $more:meta)?)*) => {
        #[derive(Debug, DynamoTable)]
        enum $table { $($entity($entity)),* }

        $(
            #[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
            #[dynamo(table = $table, pk = "ALL", sk = $sort $(, $more)?)]
            struct $entity $fields
        )*
    };
}

#[derive(Debug, PartialEq, KeyPart, Serialize, Deserialize)]
enum Colour {
    Red,
    Reddish,
}

#[test]
fn parts_of_different_shapes_never_share_a_key() {
    entities! { Shapes:
        Profile "PROFILE" {}
        Day "<day>" { day: Date }
        Counter "<n:010>" { n: i64 }
        Shorter "<n:09>" { n: i64 }
        Token "<id>" { id: Uuid }
        Paint "<colour>" { colour: Colour }
        Mail "P<email:lower>" { email: String }
    }
    assert_told_apart!(Shapes:
        Profile {},
        Day { day: date(2026, 1, 31) },
        Counter { n: -1 },
        Shorter { n: -1 },
        Token { id: Uuid::nil() },
        Paint { colour: Colour::Red },
        Mail { email: "ROFILE".into() },
    );
}

#[test]
fn an_id_of_fixed_width_or_an_escaped_one_may_start_a_longer_key() {
    entities! { Nested:
        Order "ORDER#<id>" { id: Uuid }
        Line "ORDER#<id>#LINE#<n:03>" { id: Uuid, n: u16 }
        Folder "DIR#<name>#" { name: String }
        File "DIR#<name>#FILE" { name: String }
        Orders "ORDERS#<name>" { name: String }
    }
    assert_told_apart!(Nested:
        Order { id: Uuid::nil() },
        Line { id: Uuid::nil(), n: 1 },
        Folder { name: "a#FILE".into() },
        File { name: "a#".into() },
        Orders { name: String::new() },
    );
}

#[tokio::test]
async fn a_shadowing_entity_owns_the_keys_that_both_could_have() {
    entities! { Shop:
        Order "ORDER#<id>" { id: String }
        Line "ORDER#<id>#LINE#<n:03>" { id: String, n: u16 } => shadows(Order)
    }
    let shop = testing::table::<Shop>().await.unwrap();
    Line { id: "a".into(), n: 1 }.create().send(&shop).await.unwrap();
    Order { id: "a#LINE#1".into() }.create().send(&shop).await.unwrap();

    assert_eq!(Order::query().all(&shop).await.unwrap(), [Order { id: "a#LINE#1".into() }]);
    assert_eq!(Line::query().all(&shop).await.unwrap(), [Line { id: "a".into(), n: 1 }]);
    refused(Order::get("a#LINE#001").send(&shop).await, ErrorKind::InvalidKey, &["Line", "shadows"]);
    refused(Order { id: "a#LINE#001".into() }.upsert().send(&shop).await, ErrorKind::InvalidKey, &["Line"]);
}

#[test]
fn parts_whose_ends_can_be_told_need_no_separator() {
    #[derive(DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "<<<shard>>>", sk = "<day><n:03><colour>#<rest>")]
    struct Reading {
        shard: u8,
        day: Date,
        n: u16,
        colour: Colour,
        rest: String,
    }
    let reading = Reading { shard: 7, day: date(2026, 1, 31), n: 5, colour: Colour::Reddish, rest: "é".into() };
    assert_eq!(keys(&reading, ["pk", "sk"]), ["<7>", "2026-01-31005Reddish#é"]);
}

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = "id", sort_key = "sk", pk = "<id>", sk = "TASK")]
#[dynamo(gsi(name = "inverted", partition_key = "sk", sort_key = "id"), lsi(name = "due", sort_key = "day"))]
#[dynamo(index(inverted, pk = "TASK", sk = "<id>"), index(due, sk = "<day>"))]
#[dynamo(index(by_owner, pk = "OWNER#<owner>"))]
struct Task {
    id: String,
    day: Date,
    #[dynamo(key_only)]
    owner: Option<String>,
}

#[tokio::test]
async fn keys_may_be_fields_restated_inherited_or_optional() {
    let tasks = testing::table::<Task>().await.unwrap();
    let task = || Task { id: "t1".into(), day: date(2026, 1, 31), owner: Some("ann".into()) };
    task().create().send(&tasks).await.unwrap();

    // A local index is consistent, and a key attribute of one index can be filtered on another.
    assert_eq!(Task::due("t1").consistent().all(&tasks).await.unwrap(), [task()]);
    assert_eq!(Task::inverted().filter(|t| t.day.eq(task().day)).all(&tasks).await.unwrap(), [task()]);
    assert_eq!(Task::by_owner("ann").filter(|t| t.id.ne("t1")).all(&tasks).await.unwrap(), []);
}

#[test]
fn a_raised_quota_allows_more_global_indexes() {
    macro_rules! indexed {
        ($($name:literal)*) => {
            #[derive(DynamoEntity, Serialize, Deserialize)]
            #[dynamo(pk = "<id>", gsi_quota = 21, index(last, on = "g21", pk = "LAST", sk = "<id>") $(, gsi(name = $name))*)]
            struct Wide { id: String }
        };
    }
    indexed!("g01" "g02" "g03" "g04" "g05" "g06" "g07" "g08" "g09" "g10" "g11" "g12" "g13" "g14" "g15" "g16" "g17"
        "g18" "g19" "g20" "g21");
    assert_eq!(keys(&Wide { id: "w".into() }, ["g21_pk", "g21_sk"]), ["LAST", "w"]);
}
