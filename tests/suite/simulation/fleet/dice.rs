//! Draws the fleet's requests.

use fastrand::Rng;

use super::fields::{Field, NOTES, Path, Program, STATS, Values, fields};
use super::requests::Request;

pub struct Dice(pub Rng);

impl Dice {
    /// Draws a profile. Every value but the owner is unique, so a value that is read names the write that made it.
    pub fn values(&mut self, program: Program) -> Values {
        let has_stats = program.chunks().contains(&STATS) && self.0.u8(..8) > 0;
        let is_written = |field: &Field| match field.chunk() {
            Some(STATS) => has_stats,
            Some(chunk) => program.chunks().contains(&chunk),
            None => true,
        };
        let draw = |field: Field| {
            let value = if field.path == "/owner" { self.owner() } else { format!("v{:x}", self.0.u64(..)) };
            (field.is_required || self.0.u8(..6) > 0).then_some((field.path, value))
        };
        Values(fields("").filter(|field| program.knows(*field)).filter(is_written).filter_map(draw).collect())
    }

    pub fn owner(&mut self) -> String {
        format!("o{}", self.0.u8(..3))
    }

    /// Draws a write that needs no read before it.
    pub fn write(&mut self, program: Program) -> Request {
        let new = self.values(program);
        match (program, self.0.u8(..20)) {
            (Program::Plain, 0..2) | (Program::Older, 7) | (Program::Newer, 1..4) => Request::Upsert(new),
            (Program::Plain, 2) | (Program::Older | Program::Newer, 0) => Request::Delete,
            (Program::Plain, 3..8) | (Program::Older, 1..4) => Request::Set("/owner", self.new_owner()),
            (Program::Plain, _) => {
                let path = self.one_of(&["/name", "/memo", "/home/memo", "/stats/memo", "/stats/venue/memo"]);
                Request::Set(path, Values([(path, format!("v{:x}", self.0.u64(..)))].into()))
            }
            (_, 4..=6) => Request::Create(new),
            (_, 8) => Request::ReplaceDiscarding(new),
            (_, 9..14) => Request::Replace(new),
            (Program::Older, _) => self.set(&["/name", "/home", "/home/city", "/stats/rank", STATS], new),
            (Program::Newer, _) => {
                let paths =
                    ["/name", "/owner", "/badge", "/home/zip", "/stats/trend", "/stats/venue/zip", STATS, NOTES];
                self.set(&paths, new)
            }
        }
    }

    /// Draws a write that changes a few fields of a profile that was read.
    pub fn edit(&mut self, program: Program, old: Values) -> Request {
        let other = self.values(program);
        let mut new = old.clone();
        for field in fields("").filter(|field| program.knows(*field)) {
            if self.0.u8(..3) == 0 && (field.chunk() != Some(STATS) || old.has(STATS) && other.has(STATS)) {
                new = new.with(field.path, &other);
            }
        }
        if self.0.u8(..if old.has(STATS) { 10 } else { 2 }) == 0 {
            new = new.with(STATS, &other);
        }
        if self.0.u8(..3) == 0 { Request::Replace(new) } else { Request::SaveChanges { old, new } }
    }

    /// Draws what an operator does about a foreign chunk. One in five tries to write over it instead.
    pub fn resolution(&mut self, program: Program, chunk: Path) -> Request {
        match self.0.u8(..10) {
            0..3 => Request::Adopt(chunk),
            3..6 => Request::Discard(chunk),
            6 | 7 => Request::DiscardAndSet(chunk, self.values(program)),
            _ => Request::Replace(self.values(program)),
        }
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.0.choice(choices).unwrap()
    }

    /// Half of these remove the owner, since an index key is then the only trace of it.
    fn new_owner(&mut self) -> Values {
        Values(self.0.bool().then(|| ("/owner", self.owner())).into_iter().collect())
    }

    fn set(&mut self, paths: &[Path], new: Values) -> Request {
        let path = self.one_of(paths);
        // A required field of a chunk has no value where the whole chunk was drawn as `None`.
        let is_missing = fields(path).any(|field| field.path == path && field.is_required && !new.has(path));
        Request::Set(if is_missing { STATS } else { path }, new)
    }
}
