//! Random writes, each with what it does if it is applied.

use dynamo_entity::prelude::*;
use dynamo_entity::{AnyWrite, Write};
use fastrand::Rng;

use super::design::{Club, Followed, Member, Note, Stats, Wallet, right_of};
use super::history::{Cell, Effect};

pub const MEMBERS: u8 = 6;
/// The first members are there from the start and are only ever updated, so their views can be counted.
pub const LASTING: u8 = 2;
pub const WALLETS: u8 = 4;
pub const NOTES: u8 = 12;
pub const EMAILS: u8 = 6;

pub struct Planned {
    pub write: AnyWrite<Club>,
    pub effects: Vec<Effect>,
}

/// Draws writes.
pub struct Dice(pub Rng);

impl Dice {
    pub fn any_write(&mut self) -> Planned {
        match self.0.u8(..10) {
            0..5 => self.member_write(),
            5..8 => {
                let id = self.0.u8(..WALLETS);
                self.wallet_write(id)
            }
            _ => self.note_write(),
        }
    }

    pub fn member(&mut self, id: u8) -> Member {
        let mark = self.0.u32(..);
        let stats = Stats { views: 0 };
        let team = self.team();
        let rank = self.0.u8(..100);
        let email = self.email();
        let expires = self.expiry();
        Member { id, team, rank, email, mark, expires, left: mark, right: right_of(mark), stats }
    }

    pub fn member_write(&mut self) -> Planned {
        let id = self.0.u8(..MEMBERS);
        let new = self.member(id);
        let update = Member::update(id);
        let set = |name| whole(id, Some(&new)).into_iter().filter(|effect| is_on(effect, name)).collect();
        match self.0.u8(if id < LASTING { 5 } else { 0 }..14) {
            0 | 1 => self.planned(new.create(), whole(id, Some(&new))),
            2 => self.planned(new.upsert(), whole(id, Some(&new))),
            3 => self.planned(new.replace(), whole(id, Some(&new))),
            4 => self.planned(Member::delete(id), whole::<Member>(id, None)),
            5 => self.planned(update.set(|m| m.team, &new.team), set("team")),
            6 => self.planned(update.set(|m| m.rank, new.rank).when(|m| m.rank.gt(10)), set("rank")),
            7 | 8 => self.planned(update.set(|m| m.email, new.email.clone()), set("email")),
            9 => self.planned(update.set(|m| m.expires, new.expires), set("expires")),
            10 | 11 => {
                let update = update.set(|m| m.mark, new.mark).set(|m| m.left, new.left).set(|m| m.right, new.right);
                self.planned(update, set("mark"))
            }
            _ => {
                let counted = (id < LASTING).then(|| Effect::Add(Member::cell(id, "views"), 1));
                self.planned(update.add(|m| m.stats.views, 1), counted.into_iter().collect())
            }
        }
    }

    pub fn wallet_write(&mut self, id: u8) -> Planned {
        let update = Wallet::update(id).or_create(Wallet { id, ..Wallet::default() });
        let amount = self.0.u32(1..10);
        match self.0.u8(..4) {
            0 => self.planned(update.add(|w| w.coins, amount), moved(id, "coins", amount.into())),
            1 => self.planned(update.subtract(|w| w.coins, amount), moved(id, "coins", -i64::from(amount))),
            _ => self.planned(update.add(|w| w.visits, 1), moved(id, "visits", 1)),
        }
    }

    /// Adds to a wallet that was read, under its version.
    pub fn wallet_save(&mut self, old: &Wallet) -> Planned {
        let new = Wallet { coins: old.coins + 1, ..old.clone() };
        let effects = moved(old.id, "coins", 1);
        if self.0.bool() { self.planned(new.replace(), effects) } else { self.planned(new.save_changes(old), effects) }
    }

    pub fn note_write(&mut self) -> Planned {
        let id = self.0.u8(..NOTES);
        let new = Note { id, topic: self.0.bool().then(|| self.team()), mark: self.0.u32(..) };
        let update = Note::update(id);
        let mut effects = whole(id, Some(&new));
        match self.0.u8(..8) {
            0..4 => Planned { write: new.upsert().into_any(), effects },
            4 | 5 => Planned { write: Note::delete(id).into_any(), effects: whole::<Note>(id, None) },
            6 => self.planned(update.set(|n| n.topic, new.topic), vec![effects.remove(0)]),
            _ => self.planned(update.set(|n| n.mark, new.mark), vec![effects.remove(1)]),
        }
    }

    pub fn email(&mut self) -> Option<String> {
        (self.0.u8(..4) > 0).then(|| format!("e{}", self.0.u8(..EMAILS)))
    }

    pub fn team(&mut self) -> String {
        format!("t{}", self.0.u8(..2))
    }

    /// Some time after the year 3000.
    fn expiry(&mut self) -> Option<u64> {
        self.0.bool().then(|| 40_000_000_000 + self.0.u64(..1_000))
    }

    fn planned<E: DynamoEntity<Table = Club>, V>(&mut self, write: Write<E, V>, effects: Vec<Effect>) -> Planned {
        let write = if self.0.u8(..5) == 0 { write.exactly_once() } else { write };
        Planned { write: write.into_any(), effects }
    }
}

/// Returns the effects of putting or deleting a whole entity.
pub fn whole<E: Followed>(id: u8, entity: Option<&E>) -> Vec<Effect> {
    E::cells(id, entity).into_iter().map(|(cell, content)| Effect::Set(cell, content)).collect()
}

fn is_on(effect: &Effect, name: &str) -> bool {
    matches!(effect, Effect::Set((_, cell), _) if *cell == name)
}

fn moved(id: u8, counter: &'static str, amount: i64) -> Vec<Effect> {
    let cell = |name| -> Cell { (format!("WALLET#{id}"), name) };
    vec![Effect::Add(cell(counter), amount), Effect::Add(cell("version"), 1)]
}
