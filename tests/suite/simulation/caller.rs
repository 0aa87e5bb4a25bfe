//! One of the callers that share the table: it draws an operation, sends it, and notes what it was told.

use std::cell::RefCell;

use dynamo_entity::prelude::*;
use dynamo_entity::{Error, Result};

use super::design::{Club, Followed as _, Member, Note, Wallet, right_of};
use super::history::Effect;
use super::log::Log;
use super::writes::{Dice, MEMBERS, NOTES, Planned, WALLETS};

pub struct Caller<'a> {
    pub table: &'a Table<Club>,
    pub log: &'a RefCell<Log>,
    pub dice: Dice,
}

impl Caller<'_> {
    pub async fn operate(&mut self) {
        let read = match self.dice.0.u8(..20) {
            0..9 => {
                let planned = self.dice.any_write();
                return self.single(planned).await;
            }
            9 | 10 => return self.batch().await,
            11 | 12 => return self.transaction().await,
            13 => self.read_and_save().await,
            14..17 => self.get().await,
            _ => self.list().await,
        };
        self.log.borrow_mut().ending("read", read.as_ref().err());
    }

    pub async fn single(&self, planned: Planned) {
        let start = self.now();
        let result = planned.write.send(self.table).await;
        self.wrote(planned.effects, start, result.as_ref().err());
    }

    async fn batch(&mut self) {
        let draw = |_| if self.dice.0.u8(..3) == 0 { self.dice.any_write() } else { self.dice.note_write() };
        let (writes, effects): (Vec<_>, Vec<_>) = (0..8).map(draw).map(|one| (one.write, one.effects)).unzip();
        let start = self.now();
        let error = Batch::write(writes).send(self.table).await.err();
        let failures = error.as_ref().map_or(&[][..], Error::failures);
        assert_eq!(error.is_some(), !failures.is_empty(), "{error:?}");
        for (position, effects) in effects.into_iter().enumerate() {
            self.wrote(effects, start, failures.iter().find(|failure| failure.request() == Some(position)));
        }
    }

    async fn transaction(&mut self) {
        let id = self.dice.0.u8(..WALLETS);
        let dice = &mut self.dice;
        let all =
            [dice.member_write(), dice.wallet_write(id), dice.wallet_write((id + 1) % WALLETS), dice.note_write()];
        let chosen = all.into_iter().filter(|_| dice.0.u8(..3) > 0);
        let (writes, effects): (Vec<_>, Vec<_>) = chosen.map(|one| (one.write, one.effects)).unzip();
        let start = self.now();
        let result = Transaction::new().with_all(writes).send(self.table).await;
        self.wrote(effects.concat(), start, result.as_ref().err());
    }

    async fn read_and_save(&mut self) -> Result<()> {
        if let Some(wallet) = Wallet::get(self.dice.0.u8(..WALLETS)).send(self.table).await? {
            let planned = self.dice.wallet_save(&wallet);
            self.single(planned).await;
        }
        Ok(())
    }

    /// Reads by key with strong consistency, so that the answer must reflect every write confirmed before it.
    async fn get(&mut self) -> Result<()> {
        let id = self.dice.0.u8(..MEMBERS);
        let note = self.dice.0.u8(..NOTES);
        let start = self.now();
        let mut members = Vec::new();
        let mut cells = Vec::new();
        match self.dice.0.u8(..4) {
            0 | 1 => members.push((id, Member::get(id).consistent().send(self.table).await?)),
            2 => {
                let gets = (0..MEMBERS).map(|id| Member::get(id).consistent());
                members.extend((0..).zip(Batch::get(gets).send(self.table).await?));
            }
            _ => {
                let both = Transaction::read().with(Member::get(id)).with(Note::get(note)).send(self.table).await?;
                members.push((id, both.0));
                cells = Note::cells(note, both.1.as_ref());
            }
        }
        cells.extend(members.iter().flat_map(|(id, member)| Member::cells(*id, member.as_ref())));
        self.log.borrow_mut().history.read(cells, start);
        self.saw(members.into_iter().filter_map(|(_, member)| member), |_| true);
        Ok(())
    }

    async fn list(&mut self) -> Result<()> {
        let team = self.dice.team();
        let email = self.dice.email();
        match (self.dice.0.u8(..4), email) {
            (0, _) => self.saw(Member::scan().all(self.table).await?, |_| true),
            (1, _) => self.saw(Member::leaders().all(self.table).await?, |member| member.rank < 50),
            (2, Some(email)) => {
                self.saw(Member::by_email(&email).send(self.table).await?, |member| {
                    member.email.as_ref() == Some(&email)
                });
            }
            _ => self.saw(Member::by_team(&team).all(self.table).await?, |member| member.team == team),
        }
        Ok(())
    }

    fn saw(&self, members: impl IntoIterator<Item = Member>, was_asked_for: impl Fn(&Member) -> bool) {
        let violations = &mut self.log.borrow_mut().violations;
        for member in members {
            if (member.left, member.right) != (member.mark, right_of(member.mark)) {
                violations.push(format!("read mixed two writes: {member:?}"));
            } else if !was_asked_for(&member) {
                violations.push(format!("read of what was not asked for: {member:?}"));
            }
        }
    }

    fn wrote(&self, effects: Vec<Effect>, start: u64, error: Option<&Error>) {
        self.log.borrow_mut().wrote(effects, start, error);
    }

    fn now(&self) -> u64 {
        self.log.borrow_mut().history.tick()
    }
}
