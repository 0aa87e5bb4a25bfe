//! One of the callers that share the table. For each operation it acts as one of the fleet's programs.

use std::cell::RefCell;

use dynamo_entity::Result;
use dynamo_entity::prelude::*;

use super::dice::Dice;
use super::fields::{PROFILES, Program, Values};
use super::plain;
use super::record::Record;
use super::releases::{newer, older};
use super::requests::Request;

/// The one table, as each release sees it.
pub struct Fleet {
    pub older: Table<older::Profile>,
    pub newer: Table<newer::Profile>,
}

pub struct Caller<'a> {
    pub fleet: &'a Fleet,
    /// A handle without faults, for looking at what is stored.
    pub calm: &'a Table<newer::Profile>,
    pub record: &'a RefCell<Record>,
    pub dice: Dice,
}

impl Caller<'_> {
    pub async fn operate(&mut self) {
        let id = self.dice.0.u8(..PROFILES);
        let release = self.dice.one_of(&[Program::Older, Program::Newer]);
        match self.dice.0.u8(..20) {
            0..6 => self.write_blindly(release, id).await,
            6..9 => self.write_blindly(Program::Plain, id).await,
            9..14 => {
                if let Some(old) = self.get(release, id).await {
                    let request = self.dice.edit(release, old);
                    self.write(release, id, &request).await;
                }
            }
            14 | 15 => self.look(id).await,
            16 => self.scan().await,
            _ => self.read_by_owner(id).await,
        }
    }

    pub async fn write(&self, program: Program, id: u8, request: &Request) {
        let start = self.now();
        let result = match program {
            Program::Older => Box::pin(older::send(&self.fleet.older, id, request)).await,
            Program::Newer => Box::pin(newer::send(&self.fleet.newer, id, request)).await,
            Program::Plain => {
                let result = Box::pin(plain::send(&self.fleet.newer, id, request)).await;
                return self.record.borrow_mut().wrote_plainly(id, request, start, result.as_ref().err());
            }
        };
        self.record.borrow_mut().wrote(program, id, request, start, result.as_ref().err());
    }

    /// Reads a profile with strong consistency, and returns it if there is one.
    pub async fn get(&mut self, program: Program, id: u8) -> Option<Values> {
        let start = self.now();
        let result = if program == Program::Older {
            older::Profile::get(id).consistent().send(&self.fleet.older).await.map(|found| Values::of(&found))
        } else {
            newer::Profile::get(id).consistent().send(&self.fleet.newer).await.map(|found| Values::of(&found))
        };
        if let Ok(values) = &result {
            self.record.borrow_mut().read(program, id, values, start);
        }
        self.answer(program, result, start).await.filter(|values| values.has(""))
    }

    pub async fn look(&self, id: u8) {
        let start = self.now();
        let values = Box::pin(plain::read(self.calm, id)).await;
        self.record.borrow_mut().read_plainly(id, &values, start);
    }

    async fn write_blindly(&mut self, program: Program, id: u8) {
        let request = self.dice.write(program);
        self.write(program, id, &request).await;
    }

    async fn scan(&mut self) {
        let start = self.now();
        let result = newer::Profile::scan().consistent().all(&self.fleet.newer).await;
        if let Ok(profiles) = &result {
            for id in 0..PROFILES {
                let values = Values::of(&profiles.iter().find(|profile| profile.id == id));
                self.record.borrow_mut().read(Program::Newer, id, &values, start);
            }
        }
        self.answer(Program::Newer, result, start).await;
    }

    /// Gets a profile and queries the index, under the profile's stale key if it has one.
    async fn read_by_owner(&mut self, id: u8) {
        let stale = Box::pin(plain::stale_key(self.calm, id)).await;
        let owner = self.dice.owner();
        let owner = stale.as_ref().map_or(&owner, |stale| &stale.in_key);
        let (is_found, is_answered) = (self.get(Program::Newer, id).await.is_some(), self.query(owner).await);
        // A key counts as met only if it was stale in the same way both before and after the reads.
        if let Some(before) = &stale
            && Box::pin(plain::stale_key(self.calm, id)).await == stale
        {
            let log = &mut self.record.borrow_mut().log;
            if is_found && before.in_attribute.is_none() {
                log.count("hazard: get met the index key of a removed owner");
            }
            if is_answered {
                log.count("hazard: query met a stale index key");
            }
        }
    }

    /// Returns whether the query was answered.
    async fn query(&mut self, owner: &str) -> bool {
        let start = self.now();
        let result = newer::Profile::by_owner(owner).all(&self.fleet.newer).await;
        for profile in result.iter().flatten() {
            let values = Values::of(profile);
            let mut record = self.record.borrow_mut();
            record.log.count("index result");
            // An index may lag by any time, so the read counts as having begun before every write.
            record.read(Program::Newer, profile.id, &values, 0);
            if values.get("/owner").as_deref() != Some(owner) {
                record.log.violations.push(format!("read of what was not asked for: {owner} gave {profile:?}"));
            }
        }
        self.answer(Program::Newer, result, start).await.is_some()
    }

    /// Notes how a read ended. If it reported a foreign chunk, the caller acts as the operator.
    async fn answer<T>(&mut self, program: Program, result: Result<T>, start: u64) -> Option<T> {
        let foreign = self.record.borrow_mut().read_ended(result.as_ref().err(), start);
        if let Some((id, chunk)) = foreign {
            let request = self.dice.resolution(program, chunk);
            self.write(program, id, &request).await;
        }
        result.ok()
    }

    fn now(&self) -> u64 {
        self.record.borrow_mut().log.history.tick()
    }
}
