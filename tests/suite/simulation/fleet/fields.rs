//! Every value that a profile can hold, and which programs know it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use self::Program::{Newer, Older, Plain};
use crate::simulation::history::Cell;

pub const PROFILES: u8 = 6;

/// Each program knows the fields of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    Older,
    Newer,
    /// A program that uses the plain SDK, and knows nothing of stamps and index keys.
    Plain,
}

/// A place in a profile, as a JSON pointer. The empty path is the whole profile.
pub type Path = &'static str;

pub const STATS: Path = "/stats";
pub const NOTES: Path = "/notes";

/// A field that holds text.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub path: Path,
    /// The first program that knows the field.
    pub since: Program,
    pub is_required: bool,
}

const FIELDS: &[Field] = &[
    required("/name"),
    optional("/owner", Older),
    optional("/badge", Newer),
    optional("/memo", Plain),
    required("/home/city"),
    optional("/home/street", Older),
    optional("/home/zip", Newer),
    optional("/home/memo", Plain),
    required("/stats/rank"),
    optional("/stats/trend", Newer),
    optional("/stats/memo", Plain),
    required("/stats/venue/city"),
    optional("/stats/venue/street", Older),
    optional("/stats/venue/zip", Newer),
    optional("/stats/venue/memo", Plain),
    optional(NOTES, Newer),
];

const fn required(path: Path) -> Field {
    Field { path, since: Older, is_required: true }
}

const fn optional(path: Path, since: Program) -> Field {
    Field { path, since, is_required: false }
}

/// Returns the fields at or under a path.
pub fn fields(path: Path) -> impl Iterator<Item = Field> {
    FIELDS.iter().copied().filter(move |field| field.path.starts_with(path))
}

impl Field {
    pub fn chunk(self) -> Option<Path> {
        [STATS, NOTES].into_iter().find(|chunk| self.path.starts_with(chunk))
    }

    pub fn parent(self) -> Path {
        self.path.rsplit_once('/').unwrap().0
    }

    /// Whether the field is an attribute of the head or of a chunk, and not an entry inside one.
    pub fn is_top_level(self) -> bool {
        matches!(self.parent(), "" | STATS)
    }
}

impl Program {
    pub fn knows(self, field: Field) -> bool {
        field.since <= self
    }

    /// Returns the chunks that the program writes and deletes together with the head.
    pub fn chunks(self) -> &'static [Path] {
        match self {
            Older => &[STATS],
            Newer => &[STATS, NOTES],
            Plain => &[],
        }
    }
}

pub fn partition(id: u8) -> String {
    format!("PROFILE#{id}")
}

/// The cell for what is stored in a field, even if that is in a chunk which was left behind.
pub fn stored(id: u8, path: Path) -> Cell {
    (partition(id), path)
}

/// The fields of a profile that have a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(pub BTreeMap<Path, String>);

impl Values {
    pub fn of(profile: &impl Serialize) -> Self {
        let json = serde_json::to_value(profile).unwrap();
        let value = |field: Field| Some((field.path, json.pointer(field.path)?.as_str()?.to_owned()));
        Self(fields("").filter_map(value).collect())
    }

    pub fn get(&self, path: Path) -> Option<String> {
        self.0.get(path).cloned()
    }

    pub fn has(&self, path: Path) -> bool {
        self.0.keys().any(|field| field.starts_with(path))
    }

    /// Takes what is at or under a path from `other`.
    pub fn with(mut self, path: Path, other: &Self) -> Self {
        self.0.retain(|field, _| !field.starts_with(path));
        self.0.extend(other.0.clone().into_iter().filter(|(field, _)| field.starts_with(path)));
        self
    }

    /// Returns the part at a path of the profile with this id and these values.
    pub fn part<T: DeserializeOwned>(&self, id: u8, path: Path) -> T {
        let mut json = serde_json::json!({ "id": id });
        for (field, value) in &self.0 {
            *field.split('/').skip(1).fold(&mut json, |json, name| &mut json[name]) = value.as_str().into();
        }
        T::deserialize(json.pointer(path).unwrap_or(&Json::Null)).unwrap()
    }
}
