//! What must compile: the designs that come close to a rule, and the places where generated code could trip.

mod hygiene;
mod large_table;
mod near_misses;

use dynamo_entity::prelude::*;

/// The text of these key attributes of an entity's head item.
fn keys<const N: usize>(entity: &impl DynamoEntity, attributes: [&str; N]) -> [String; N] {
    let items = entity.to_items().unwrap();
    attributes.map(|attribute| items[0][attribute].as_s().unwrap().clone())
}

/// Stores each entity as an item, and asserts that the table takes the item for the variant of its name.
macro_rules! assert_told_apart {
    ($table:ident: $($entity:ident $fields:tt),* $(,)?) => {$(
        let read = $table::from_item(($entity $fields).to_item().unwrap()).unwrap();
        assert!($entity::try_from(read).is_ok(), "{} was read as another entity", stringify!($entity));
    )*};
}
use assert_told_apart;
