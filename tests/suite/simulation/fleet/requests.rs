//! The writes that a program can ask for, and what each may do. The rules use no code of the crate.
//!
//! Besides what is stored, the history follows two things that tell whose a chunk is. A value in a chunk is *given* to
//! an entity by the write that stores it, or by adopting the chunk. A write that puts or deletes a head, and does not
//! know a chunk, takes that chunk's values away from the entity and leaves the chunk *in doubt*.

use super::fields::{Field, NOTES, Path, Program, STATS, Values, fields, partition, stored};
use crate::simulation::history::{Cell, Content, Effect};

#[derive(Debug)]
pub enum Request {
    Create(Values),
    Upsert(Values),
    Replace(Values),
    ReplaceDiscarding(Values),
    SaveChanges {
        old: Values,
        new: Values,
    },
    Delete,
    /// An update that sets or removes what is at a path.
    Set(Path, Values),
    Adopt(Path),
    Discard(Path),
    DiscardAndSet(Path, Values),
}

pub const GIVEN: &str = "given";
pub const IN_DOUBT: &str = "in doubt";

/// The cell and its content while the value in a field of a chunk belongs to the entity.
pub fn given(id: u8, path: Path) -> (Cell, Content) {
    ((format!("{} {GIVEN}", partition(id)), path), Some(GIVEN.to_owned()))
}

/// The cell and its content while a chunk, if it is stored, may be another entity's.
pub fn in_doubt(id: u8, chunk: Path) -> (Cell, Content) {
    ((format!("{} {IN_DOUBT}", partition(id)), chunk), Some(IN_DOUBT.to_owned()))
}

impl Request {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Upsert(_) => "upsert",
            Self::Replace(_) => "replace",
            Self::ReplaceDiscarding(_) => "discard_unknown",
            Self::SaveChanges { .. } => "save_changes",
            Self::Delete => "delete",
            Self::Set(..) => "update",
            Self::Adopt(_) => "adopt_chunk",
            Self::Discard(_) => "discard_chunk",
            Self::DiscardAndSet(..) => "discard_chunk and set",
        }
    }

    pub fn effects(&self, program: Program, id: u8) -> Vec<Effect> {
        let mut all = Effects { program, id, list: Vec::new() };
        match self {
            Self::Create(new) | Self::Upsert(new) | Self::ReplaceDiscarding(new) => all.overwrite(new),
            Self::Delete => all.overwrite(&Values::default()),
            Self::Replace(new) => all.replace(new),
            Self::SaveChanges { old, new } => all.save_changes(old, new),
            Self::Set(path, new) => all.set(fields(path), new),
            Self::Adopt(chunk) => {
                all.list.extend(fields(chunk).map(|field| holds(given(id, field.path))));
                all.settle(chunk);
            }
            Self::Discard(chunk) => {
                let remove = |field: Field| Effect::SetIf(stored(id, field.path), None, in_doubt(id, chunk));
                all.list.extend(fields(chunk).map(remove));
                all.settle(chunk);
            }
            Self::DiscardAndSet(chunk, new) => {
                all.set(fields(chunk), new);
                all.settle(chunk);
            }
        }
        all.list
    }
}

struct Effects {
    program: Program,
    id: u8,
    list: Vec<Effect>,
}

impl Effects {
    fn set(&mut self, fields: impl Iterator<Item = Field>, new: &Values) {
        for field in fields {
            self.list.push(Effect::Set(stored(self.id, field.path), new.get(field.path)));
            if field.chunk().is_some() && new.has(field.path) {
                self.list.push(holds(given(self.id, field.path)));
            }
        }
    }

    fn settle(&mut self, chunk: Path) {
        self.list.push(ends(in_doubt(self.id, chunk)));
    }

    /// Puts or deletes the head and each chunk that the program knows. The other chunks stay behind.
    fn overwrite(&mut self, new: &Values) {
        self.set(fields("").filter(|field| field.chunk().is_none()), new);
        for chunk in [STATS, NOTES] {
            if self.program.chunks().contains(&chunk) {
                self.set(fields(chunk), new);
                self.settle(chunk);
            } else {
                self.list.extend(fields(chunk).map(|field| ends(given(self.id, field.path))));
                self.list.push(holds(in_doubt(self.id, chunk)));
            }
        }
    }

    /// An unknown field stays if it is at the top level, unless it is in a chunk that the write removes.
    fn replace(&mut self, new: &Values) {
        let program = self.program;
        let is_removed = |chunk| program.chunks().contains(&chunk) && !new.has(chunk);
        let is_written =
            |field: &Field| program.knows(*field) || !field.is_top_level() || field.chunk().is_some_and(is_removed);
        self.set(fields("").filter(is_written), new);
        for chunk in program.chunks() {
            self.settle(chunk);
        }
    }

    /// Only the fields that differ are written, and every field of a chunk that is removed. A chunk that is added is
    /// written as far as the program knows it.
    fn save_changes(&mut self, old: &Values, new: &Values) {
        let differs = |field: &Field| old.get(field.path) != new.get(field.path);
        let program = self.program;
        let goes_with_chunk = |field: &Field| {
            field
                .chunk()
                .is_some_and(|chunk| old.has(chunk) != new.has(chunk) && (old.has(chunk) || program.knows(*field)))
        };
        self.set(fields("").filter(|field| differs(field) || goes_with_chunk(field)), new);

        // A change cannot be made inside a chunk that another writer has removed, so the new chunk is written whole.
        if fields(STATS).any(|field| differs(&field)) {
            let is_gone = (stored(self.id, "/stats/rank"), None);
            for field in fields(STATS).filter(|field| new.has(field.path)) {
                let written = [(stored(self.id, field.path), new.get(field.path)), given(self.id, field.path)];
                self.list.extend(written.map(|(cell, content)| Effect::SetIf(cell, content, is_gone.clone())));
            }
        }
    }
}

fn holds((cell, content): (Cell, Content)) -> Effect {
    Effect::Set(cell, content)
}

fn ends((cell, _): (Cell, Content)) -> Effect {
    Effect::Set(cell, None)
}
