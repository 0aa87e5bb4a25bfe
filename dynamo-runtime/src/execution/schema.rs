//! A live table against its design.

use std::time::Duration;

use super::Handle;
use crate::Result;
use crate::design::{EntityDesign, IndexDesign, KeySchema, Projected, Role, TableDesign};
use crate::error::error;
use crate::transport::{LiveIndex, LiveKeys, LiveTable};

/// How often a new table is asked whether it is active, and how long the pauses grow.
const POLLS: u32 = 600;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

impl Handle {
    pub(super) async fn create_table(&self, entities: &[&EntityDesign]) -> Result<()> {
        self.transport.create_table(&self.name, self.design).await?;
        let live = self.active_table().await?;
        if let Some(difference) = key_difference("its key", self.design.primary, &live.keys) {
            return Err(self.mismatch(&difference));
        }
        let Some(attribute) = ttl_attribute(entities) else { return Ok(()) };
        match self.transport.ttl_attribute(&self.name).await? {
            Some(other) if other != attribute => {
                Err(self.mismatch(&format!("it expires items by `{other}`, not by `{attribute}`")))
            }
            Some(_) => Ok(()),
            None => match self.transport.enable_ttl(&self.name, attribute).await {
                // Another process that creates the table may have been first.
                Err(_) if self.transport.ttl_attribute(&self.name).await?.is_some() => Ok(()),
                enabled => enabled,
            },
        }
    }

    /// Just after a table is created, the service may still say that there is none.
    async fn active_table(&self) -> Result<LiveTable> {
        for poll in 1..=POLLS {
            if let Some(live) = self.transport.describe_table(&self.name).await?.filter(|live| live.is_active) {
                return Ok(live);
            }
            tokio::time::sleep(LONGEST_PAUSE.min(Duration::from_millis(50) * poll)).await;
        }
        Err(error!(Service, "the table `{}` is still not active after ten minutes", self.name))
    }
}

/// The attribute that the table's entities expire by. The checks allow only one.
pub(crate) fn ttl_attribute(entities: &[&EntityDesign]) -> Option<&'static str> {
    entities.iter().flat_map(|entity| entity.fields).find(|field| field.role == Role::Ttl).map(|field| field.attribute)
}

/// Each way in which the table lacks what the design needs, in words.
pub(crate) fn differences(design: &TableDesign, live: &LiveTable) -> Vec<String> {
    let indexes =
        design.indexes.iter().flat_map(|index| match live.indexes.iter().find(|live| live.name == index.name) {
            Some(live) => index_differences(index, live),
            None => vec![format!("it has no index `{}`", index.name)],
        });
    key_difference("its key", design.primary, &live.keys).into_iter().chain(indexes).collect()
}

fn index_differences(index: &IndexDesign, live: &LiveIndex) -> Vec<String> {
    let subject = format!("the index `{}`", index.name);
    let scope = (index.scope != live.scope).then(|| format!("{subject} is {:?}, not {:?}", live.scope, index.scope));
    let designed = match index.projected {
        Projected::All => None,
        Projected::Keys => Some(Vec::new()),
        Projected::Include(names) => Some(names.iter().map(|name| (*name).to_owned()).collect()),
    };
    let [designed, actual] = [designed, live.projection.clone()].map(|names| match names {
        None => "all attributes".to_owned(),
        Some(names) if names.is_empty() => "the keys alone".to_owned(),
        Some(mut names) => {
            names.sort_unstable();
            format!("the keys and `{}`", names.join("`, `"))
        }
    });
    let projection = (designed != actual).then(|| format!("{subject} projects {actual}, not {designed}"));
    [scope, key_difference(&format!("the key of {subject}"), index.keys, &live.keys), projection]
        .into_iter()
        .flatten()
        .collect()
}

fn key_difference(subject: &str, designed: KeySchema, live: &LiveKeys) -> Option<String> {
    let (designed, actual) =
        (keys_of(designed), listed(live.iter().map(|(name, letter)| (name.as_str(), letter.as_str()))));
    (designed != actual).then(|| format!("{subject} is {actual}, not {designed}"))
}

pub(super) fn keys_of(schema: KeySchema) -> String {
    listed(schema.attributes().map(|key| (key.name, key.kind.letter())))
}

fn listed<'a>(keys: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    keys.map(|(name, letter)| format!("`{name}` ({letter})")).collect::<Vec<_>>().join(" and ")
}
