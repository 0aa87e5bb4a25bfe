//! Two releases of one design, and how each sends a request.

/// Defines `send` for the `Profile` in scope, which can set these paths and has these chunks.
macro_rules! sends {
    (
        sets { $($path:literal => $($name:ident).+: $type:ty,)+ }
        chunks { $($chunk:literal => $field:ident: $whole:ty,)+ }
    ) => {
        pub async fn send(table: &Table<Profile>, id: u8, request: &Request) -> Result<()> {
            let profile = |values: &Values| values.part::<Profile>(id, "");
            let update = Profile::update(id);
            let write = match request {
                Request::Create(new) => profile(new).create().into_any(),
                Request::Upsert(new) => profile(new).upsert().into_any(),
                Request::Replace(new) => profile(new).replace().into_any(),
                Request::ReplaceDiscarding(new) => profile(new).replace().discard_unknown().into_any(),
                Request::SaveChanges { old, new } => profile(new).save_changes(&profile(old)).into_any(),
                Request::Delete => Profile::delete(id).into_any(),
                $(Request::Set($path, new) => update.set(|p| p.$($name).+, new.part::<$type>(id, $path)).into_any(),)+
                $(
                    Request::Set($chunk, new) => update.set(|p| p.$field, new.part::<$whole>(id, $chunk)).into_any(),
                    Request::Adopt($chunk) => update.adopt_chunk(|p| p.$field).into_any(),
                    Request::Discard($chunk) => update.discard_chunk(|p| p.$field).into_any(),
                    Request::DiscardAndSet($chunk, new) => {
                        update.discard_chunk(|p| p.$field).set(|p| p.$field, new.part::<$whole>(id, $chunk)).into_any()
                    }
                )+
                _ => panic!("this release cannot send {request:?}"),
            };
            write.send(table).await
        }
    };
}

pub mod older {
    use dynamo_entity::Result;
    use dynamo_entity::prelude::*;
    use serde::{Deserialize, Serialize};

    use crate::simulation::fleet::fields::Values;
    use crate::simulation::fleet::requests::Request;

    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "PROFILE#<id>", sk = "PART#HEAD")]
    pub struct Profile {
        id: u8,
        name: String,
        owner: Option<String>,
        home: Place,
        #[dynamo(chunk = "PART#STATS")]
        stats: Option<Stats>,
    }

    #[derive(Debug, DynamoDocument, Serialize, Deserialize)]
    pub struct Place {
        city: String,
        street: Option<String>,
    }

    #[derive(Debug, DynamoDocument, Serialize, Deserialize)]
    pub struct Stats {
        rank: String,
        venue: Place,
    }

    sends! {
        sets {
            "/name" => name: String,
            "/owner" => owner: Option<String>,
            "/home" => home: Place,
            "/home/city" => home.city: String,
            "/stats/rank" => stats.rank: String,
        }
        chunks {
            "/stats" => stats: Option<Stats>,
        }
    }
}

/// This release adds a field at every depth, a chunk, and an index on a field that the older release writes too.
pub mod newer {
    use dynamo_entity::Result;
    use dynamo_entity::prelude::*;
    use serde::{Deserialize, Serialize};

    use crate::simulation::fleet::fields::Values;
    use crate::simulation::fleet::requests::Request;

    #[derive(Debug, DynamoEntity, Serialize, Deserialize)]
    #[dynamo(pk = "PROFILE#<id>", sk = "PART#HEAD")]
    #[dynamo(index(by_owner, pk = "OWNER#<owner>", sk = "<name>"))]
    pub struct Profile {
        pub id: u8,
        name: String,
        owner: Option<String>,
        badge: Option<String>,
        home: Place,
        #[dynamo(chunk = "PART#STATS")]
        stats: Option<Stats>,
        #[dynamo(chunk("PART#NOTES", value))]
        pub notes: Option<String>,
    }

    #[derive(Debug, DynamoDocument, Serialize, Deserialize)]
    pub struct Place {
        city: String,
        street: Option<String>,
        zip: Option<String>,
    }

    #[derive(Debug, DynamoDocument, Serialize, Deserialize)]
    pub struct Stats {
        rank: String,
        trend: Option<String>,
        venue: Place,
    }

    sends! {
        sets {
            "/name" => name: String,
            "/owner" => owner: Option<String>,
            "/badge" => badge: Option<String>,
            "/home/zip" => home.zip: Option<String>,
            "/stats/trend" => stats.trend: Option<String>,
            "/stats/venue/zip" => stats.venue.zip: Option<String>,
        }
        chunks {
            "/stats" => stats: Option<Stats>,
            "/notes" => notes: Option<String>,
        }
    }
}
