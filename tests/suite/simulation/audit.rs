//! Checks the stored items against the design, by rules that are written here independently of the crate.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::Item;

use super::design::right_of;
use super::history::{Cell, Content};

/// Every item, by partition key and sort key.
pub struct Stored(BTreeMap<String, BTreeMap<String, Item>>);

impl Stored {
    pub fn new(items: Vec<Item>) -> Self {
        let mut partitions = BTreeMap::<_, BTreeMap<_, _>>::new();
        for item in items {
            partitions.entry(text(&item, "pk").unwrap()).or_default().insert(text(&item, "sk").unwrap(), item);
        }
        Self(partitions)
    }

    pub fn content(&self, (partition, name): &Cell) -> Content {
        self.0.get(partition)?.values().find_map(|item| text(item, name))
    }

    pub fn violations(&self) -> Vec<String> {
        let mut found = Vec::new();
        for (partition, items) in &self.0 {
            let mut flaws = Vec::new();
            match partition.split_once('#').unwrap() {
                ("MEMBER", _) => flaws.extend(self.member(partition, items)),
                ("EMAIL", email) => flaws.extend(self.marker(email, &items["UNIQUE"])),
                _ => {}
            }
            flaws.extend(items.values().filter(|item| !has_its_index_keys(item)).map(|_| "stale index key"));
            found.extend(flaws.into_iter().map(|flaw| format!("{flaw}: {partition} holds {items:?}")));
        }
        found
    }

    fn member(&self, partition: &str, items: &BTreeMap<String, Item>) -> Vec<&'static str> {
        let Some(head) = items.get("PART#HEAD") else { return vec!["chunk left behind"] };
        let of = |sort: &str, name: &str| text(items.get(sort)?, name);
        let mark = text(head, "mark").and_then(|mark| mark.parse::<u32>().ok());
        let halves = [mark, mark.and_then(right_of)].map(|half| half.map(|half| half.to_string()));
        let is_stamped = |(sort, field)| of(sort, "_stamp") == text(head, &format!("_stamp:{field}"));
        let owner = |email| owner(self.0.get(&format!("EMAIL#{email}"))?.get("UNIQUE")?);
        let rules = [
            ("partial entity", mark.is_some() && items.contains_key("PART#STATS")),
            ("chunks of two writes", [of("PART#LEFT", "left"), of("PART#RIGHT", "right")] == halves),
            (
                "stale stamp",
                [("PART#LEFT", "left"), ("PART#RIGHT", "right"), ("PART#STATS", "stats")].into_iter().all(is_stamped),
            ),
            ("chunk with another ttl", items.values().all(|item| item.get("expires") == head.get("expires"))),
            (
                "unique value not owned",
                text(head, "email").is_none_or(|email| owner(email).as_deref() == Some(partition)),
            ),
        ];
        rules.into_iter().filter(|(_, holds)| !holds).map(|(flaw, _)| flaw).collect()
    }

    fn marker(&self, email: &str, marker: &Item) -> Option<&'static str> {
        let head = owner(marker).and_then(|owner| self.0.get(&owner)?.get("PART#HEAD"));
        match head.filter(|head| text(head, "email").as_deref() == Some(email)) {
            None => Some("marker left over"),
            Some(head) => (head.get("expires") != marker.get("expires")).then_some("marker with another ttl"),
        }
    }
}

fn has_its_index_keys(item: &Item) -> bool {
    let field = |name| text(item, name).unwrap_or_default();
    let expected = match field("sk").as_str() {
        "PART#HEAD" => [
            Some((format!("TEAM#{}", field("team")), format!("{}#{:0>3}", field("team"), field("rank")))),
            (field("rank").parse().is_ok_and(|rank: u8| rank < 50))
                .then(|| ("LEADERS".to_owned(), format!("{}#{}", field("team"), field("id")))),
        ],
        "WALLET" => [Some(("WALLETS".to_owned(), format!("{:0>6}", field("coins")))), None],
        "NOTE" => {
            [text(item, "topic").map(|topic| (format!("TOPIC#{topic}"), format!("{:0>10}", field("mark")))), None]
        }
        _ => [None, None],
    };
    let stored = ["gsi1", "gsi2"].map(|index| (text(item, &format!("{index}_pk")), text(item, &format!("{index}_sk"))));
    stored == expected.map(Option::unzip)
}

fn owner(marker: &Item) -> Option<String> {
    text(marker.get("_owner")?.as_m().ok()?, "pk")
}

fn text(item: &Item, name: &str) -> Option<String> {
    match item.get(name)? {
        AttributeValue::S(text) | AttributeValue::N(text) => Some(text.clone()),
        other => Some(format!("{other:?}")),
    }
}
