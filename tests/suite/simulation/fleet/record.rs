//! Records what the fleet's programs were told, and works out the violations and the hazards from that.

use std::collections::BTreeSet;

use aws_sdk_dynamodb::error::ProvideErrorMetadata as _;
use dynamo_entity::{Error, ErrorKind};

use super::fields::{Field, NOTES, PROFILES, Path, Program, STATS, Values, fields, partition, stored};
use super::requests::{GIVEN, IN_DOUBT, Request, given, in_doubt};
use crate::simulation::history::{Cell, Effect, Outcome, Span};
use crate::simulation::log::Log;

#[derive(Default)]
pub struct Record {
    pub log: Log,
    /// The confirmed writes that were a hazard to a cell, if the cell had a value at the time.
    close_calls: Vec<(String, Cell, Span)>,
}

impl Record {
    /// Records what a release has read under a key since `start`. An empty `values` says that there is no entity.
    pub fn read(&mut self, program: Program, id: u8, values: &Values, start: u64) {
        // A chunk may outlive its head, so a missing entity shows nothing of its chunks.
        let is_shown = |field: &Field| program.knows(*field) && (values.has("") || field.chunk().is_none());
        let mut cells = Vec::new();
        for field in fields("").filter(is_shown) {
            cells.push((stored(id, field.path), values.get(field.path)));
            cells.extend((field.chunk().is_some() && values.has(field.path)).then(|| given(id, field.path)));
        }
        self.log.history.read(cells, start);
    }

    /// Records everything that the plain SDK has found under a key since `start`.
    pub fn read_plainly(&mut self, id: u8, values: &Values, start: u64) {
        let cells = fields("").map(|field| (stored(id, field.path), values.get(field.path)));
        self.log.history.read(cells.collect(), start);
    }

    /// Counts how a read ended, and returns the foreign chunk that it reported, if any.
    pub fn read_ended(&mut self, error: Option<&Error>, start: u64) -> Option<(u8, Path)> {
        let foreign = error.and_then(|error| self.foreign_chunk("read", error, start));
        if foreign.is_none() {
            self.log.ending("read", error);
        }
        foreign
    }

    pub fn wrote(&mut self, program: Program, id: u8, request: &Request, start: u64, error: Option<&Error>) {
        if error.and_then(|error| self.foreign_chunk("write", error, start)).is_some() {
            return self.log.count(format!("hazard: {} met a foreign chunk", request.name()));
        }
        let effects = request.effects(program, id);
        if error.is_none() {
            let span = Span { start, end: self.log.history.tick() };
            self.note_close_calls(program, id, request, &effects, span);
            self.log.count(format!("confirmed {}", request.name()));
        }
        self.log.wrote(effects, start, error);
    }

    /// The SDK resends a request by itself, so even one that is refused in the end may have been applied before.
    pub fn wrote_plainly(&mut self, id: u8, request: &Request, start: u64, error: Option<&aws_sdk_dynamodb::Error>) {
        let span = Span { start, end: self.log.history.tick() };
        let outcome = if error.is_none() { Outcome::Confirmed } else { Outcome::Unknown };
        self.log.history.wrote(request.effects(Program::Plain, id), span, outcome);
        self.log.count(format!("plain write {outcome:?}"));
        let invalid = error.filter(|error| error.code() == Some("ValidationException"));
        self.log.violations.extend(invalid.map(|error| format!("unexpected error: {error:?}")));
    }

    pub fn finish(self) -> Log {
        let mut log = self.log;
        for (hazard, cell, span) in self.close_calls {
            if !log.history.allows(&cell, &None, span) {
                log.count(hazard);
            }
        }
        // A value that is wrong stays wrong for many reads, and counts once.
        let unexplained: BTreeSet<_> = log.history.unexplained_reads().map(|(cell, read, _)| (cell, read)).collect();
        log.violations.extend(unexplained.into_iter().map(|((key, path), read)| match read.as_deref() {
            Some(GIVEN) => format!("another entity's chunk, in {path}: {key}"),
            Some(IN_DOUBT) => format!("foreign chunk reported without cause, in {path}: {key}"),
            Some(value) => format!("value made up or out of date, in {path}: {key} was read with {value}"),
            None => format!("value lost, in {path}: {key}"),
        }));
        log
    }

    /// An error that reports a foreign chunk is itself a read, which says that the chunk is in doubt.
    fn foreign_chunk(&mut self, what: &str, error: &Error, start: u64) -> Option<(u8, Path)> {
        let message = error.to_string();
        if error.kind() != ErrorKind::Decode || !message.contains("adopt_chunk") {
            return None;
        }
        let id = (0..PROFILES).find(|id| message.contains(&partition(*id)))?;
        let chunk = [STATS, NOTES].into_iter().find(|chunk| message.contains(&chunk[1..]))?;
        self.log.history.read(vec![in_doubt(id, chunk)], start);
        self.log.count(format!("{what} foreign chunk"));
        Some((id, chunk))
    }

    /// Notes each field that the program does not know, and that a careless form of this write would lose or pass on.
    fn note_close_calls(&mut self, program: Program, id: u8, request: &Request, effects: &[Effect], span: Span) {
        let is_set = |field: Field| {
            effects.iter().any(|effect| matches!(effect, Effect::Set(cell, _) if *cell == stored(id, field.path)))
        };
        let has_set_sibling =
            |field: Field| fields(field.parent()).any(|other| other.parent() == field.parent() && is_set(other));
        for field in fields("").filter(|field| !program.knows(*field) && !is_set(*field) && has_set_sibling(*field)) {
            let verb = match request {
                Request::Replace(_) | Request::SaveChanges { .. } => "kept",
                Request::Create(_) | Request::Upsert(_) => "left behind",
                _ => continue,
            };
            let hazard = format!("hazard: {} {verb} {}", request.name(), field.path);
            self.close_calls.push((hazard, stored(id, field.path), span));
        }
    }
}
