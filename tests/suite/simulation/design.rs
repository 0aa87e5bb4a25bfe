//! The table that the simulation writes: a little of everything that a write has to keep in step.

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

use super::history::{Cell, Content};

#[derive(Debug, DynamoTable)]
#[dynamo(gsi(name = "gsi1"), gsi(name = "gsi2"))]
pub enum Club {
    Member(Member),
    Wallet(Wallet),
    Note(Note),
}

/// Every write of `mark` gives the same number to `left` and `right`, so a read that mixes two writes shows.
#[derive(Clone, Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Club, pk = "MEMBER#<id>", sk = "PART#HEAD")]
#[dynamo(index(by_team, on = "gsi1", pk = "TEAM#<team>", sk = "<team>#<rank:03>"))]
#[dynamo(index(leaders, on = "gsi2", pk = "LEADERS", sk = "<team>#<id:plain>", when = |rank| *rank < 50))]
#[dynamo(unique(by_email, key = "EMAIL#<email>"))]
pub struct Member {
    pub id: u8,
    pub team: String,
    pub rank: u8,
    pub email: Option<String>,
    pub mark: u32,
    #[dynamo(ttl)]
    pub expires: Option<u64>,
    #[dynamo(chunk("PART#LEFT", value))]
    pub left: u32,
    /// This chunk exists only while `mark` is even.
    #[dynamo(chunk("PART#RIGHT", value))]
    pub right: Option<u32>,
    #[dynamo(chunk = "PART#STATS")]
    pub stats: Stats,
}

#[derive(Clone, Debug, DynamoDocument, Serialize, Deserialize)]
pub struct Stats {
    pub views: u32,
}

/// Never deleted, so that its counters can be followed. An `add` to `coins` reads first, and one to `visits` does not.
#[derive(Clone, Debug, Default, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Club, pk = "WALLET#<id>", sk = "WALLET")]
#[dynamo(index(by_coins, on = "gsi1", pk = "WALLETS", sk = "<coins:06>"))]
pub struct Wallet {
    pub id: u8,
    pub coins: u32,
    pub visits: u32,
    #[dynamo(version)]
    pub version: u32,
}

/// A note needs no condition and no second item, so a batch can send it in a `BatchWriteItem`.
#[derive(Clone, Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Club, pk = "NOTE#<id>", sk = "NOTE")]
#[dynamo(index(by_topic, on = "gsi1", pk = "TOPIC#<topic>", sk = "<mark:010>"))]
pub struct Note {
    pub id: u8,
    pub topic: Option<String>,
    pub mark: u32,
}

pub fn right_of(mark: u32) -> Option<u32> {
    mark.is_multiple_of(2).then_some(mark)
}

/// An entity whose attributes the history follows from one write to the next.
pub trait Followed {
    const PREFIX: &str;
    const CELLS: &[&str];

    /// Returns the entity's values, in the order of `CELLS`.
    fn contents(&self) -> Vec<Content>;

    fn cell(id: u8, name: &'static str) -> Cell {
        (format!("{}#{id}", Self::PREFIX), name)
    }

    fn cells(id: u8, entity: Option<&Self>) -> Vec<(Cell, Content)> {
        let contents = entity.map_or_else(|| vec![None; Self::CELLS.len()], Self::contents);
        Self::CELLS.iter().map(|name| Self::cell(id, name)).zip(contents).collect()
    }
}

impl Followed for Member {
    const PREFIX: &str = "MEMBER";
    const CELLS: &[&str] = &["team", "rank", "email", "mark", "expires"];

    fn contents(&self) -> Vec<Content> {
        let rank = self.rank.to_string();
        let mark = self.mark.to_string();
        let expires = self.expires.map(|at| at.to_string());
        vec![Some(self.team.clone()), Some(rank), self.email.clone(), Some(mark), expires]
    }
}

impl Followed for Note {
    const PREFIX: &str = "NOTE";
    const CELLS: &[&str] = &["topic", "mark"];

    fn contents(&self) -> Vec<Content> {
        vec![self.topic.clone(), Some(self.mark.to_string())]
    }
}
