//! A hierarchy: a sort key that goes from the general to the particular answers a question at every level.

use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use serde::{Deserialize, Serialize};

use crate::print::{answer, ask};

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = "id", pk = "<id>")]
#[dynamo(index(by_place, pk = "<country>", sk = "<state>#<city>#<zip>"))]
struct Store {
    id: String,
    country: String,
    state: String,
    city: String,
    zip: String,
}

pub async fn run() -> Result<()> {
    let table = testing::table::<Store>().await?;
    let stores = [
        ["s1", "US", "NY", "Albany", "12207"],
        ["s2", "US", "PA", "York", "17401"],
        ["s3", "US", "PA", "York", "17403"],
        ["s4", "US", "PA", "Yorkana", "17406"],
        ["s5", "CA", "ON", "York", "M6E 1A1"],
    ]
    .map(|row| row.map(String::from))
    .map(|[id, country, state, city, zip]| Store { id, country, state, city, zip });
    Batch::write(stores.iter().map(Store::upsert)).send(&table).await?;

    let store = ask!("Hierarchy: a store by id", Store::get("s5")).send(&table).await?;
    answer(&store);
    assert_eq!(store.as_ref(), Some(&stores[4]));

    let country = Store::by_place("US");
    let found = ask!("Hierarchy: the stores of a country", country.clone()).all(&table).await?;
    answer(&found);
    assert_eq!(found, stores[..4]);

    let state = country.state_eq("PA");
    let found = ask!("Hierarchy: of a state", state.clone()).all(&table).await?;
    answer(&found);
    assert_eq!(found, stores[1..4]);

    let city = state.city_eq("York");
    let found = ask!("Hierarchy: of a city, York and not Yorkana", city.clone()).all(&table).await?;
    answer(&found);
    assert_eq!(found, stores[1..3]);

    let found = ask!("Hierarchy: of a zip code", city.zip_eq("17403")).all(&table).await?;
    answer(&found);
    assert_eq!(found, stores[2..3]);
    Ok(())
}
