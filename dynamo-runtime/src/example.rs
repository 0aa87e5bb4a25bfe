//! What the examples in the API's documentation share.

/// The lines before and after an example that has `orders`, a fresh table of `Order`s.
macro_rules! example {
    (start) => {
        r#"# use dynamo_entity::prelude::*;
# use serde::{Deserialize, Serialize};
#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "CUSTOMER#<customer>", sk = "ORDER#<number:06>")]
struct Order { customer: String, number: u32, total: u64 }
let order = |number| Order { customer: "ann".into(), number, total: 10 };
# #[cfg(feature = "testing")]
# tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
# let orders = dynamo_entity::testing::table::<Order>().await?;"#
    };
    (end) => {
        "# Ok::<(), dynamo_entity::Error>(()) }).unwrap();"
    };
}
