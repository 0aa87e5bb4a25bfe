//! Draws a shop's design and exports its table, offline.
//!
//! `cargo run --example design -- DIR`

use std::path::PathBuf;

use dynamo_entity::prelude::*;
use dynamo_entity::tooling::{Export, Report, StreamView};
use dynamo_entity::{Item, Result};
use jiff::Timestamp;
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

/// Customers, their orders and their carts, in one table.
#[derive(DynamoTable)]
#[dynamo(gsi(name = "gsi1"))]
#[allow(dead_code, reason = "nothing is read here")]
enum Shop {
    Customer(Customer),
    Order(Order),
    Cart(Cart),
}

/// Someone who can order. The counters are an item of their own, so that moving one is a small write.
#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<id>", sk = "PROFILE")]
#[dynamo(unique(by_email, key = "EMAIL#<email:lower>"))]
struct Customer {
    #[dynamo(key_only)]
    id: String,
    name: String,
    email: String,
    #[dynamo(chunk = "PROFILE#STATS")]
    stats: Stats,
}

#[derive(DynamoDocument, Serialize, Deserialize)]
struct Stats {
    visits: u64,
}

/// What a customer has bought. The total is in cents.
#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer_id>", sk = "ORDER#<date>#<number:04>")]
#[dynamo(index(by_status, on = "gsi1", pk = "STATUS#<status>", sk = "<date>"))]
struct Order {
    customer_id: String,
    date: Date,
    number: u32,
    status: Status,
    total: u64,
}

#[derive(KeyPart, Serialize, Deserialize)]
enum Status {
    Open,
    Shipped,
}

/// What a customer has not bought yet. It is forgotten after a while.
#[derive(DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer_id>", sk = "CART")]
#[dynamo(index(with_coupon, on = "gsi1", pk = "COUPON#<coupon>", sk = "CART"))]
struct Cart {
    customer_id: String,
    products: Vec<String>,
    coupon: Option<String>,
    #[dynamo(ttl)]
    expires: Timestamp,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: cargo run --example design -- DIR")?);
    let items = sample("2030-01-01T00:00:00Z".parse()?)?;
    let report = Report::of::<Shop>().items(items.clone());
    let export = Export::of::<Shop>("shop").stream(StreamView::NewAndOldImages).items(items);

    std::fs::create_dir_all(&folder)?;
    for (name, text) in [
        ("report.html", report.html()),
        ("report.md", report.markdown()),
        ("cloudformation.json", export.cloudformation()?),
        ("table.tf", export.terraform()?),
        ("workbench.json", export.workbench()?),
    ] {
        let path = folder.join(name);
        std::fs::write(&path, text)?;
        println!("{}", path.display());
    }
    Ok(())
}

fn sample(expires: Timestamp) -> Result<Vec<Item>> {
    let customer = |id: &str, name: &str, visits| Customer {
        id: id.into(),
        name: name.into(),
        email: format!("{id}@example.com"),
        stats: Stats { visits },
    };
    let order = |id: &str, date, number, status, total| Order { customer_id: id.into(), date, number, status, total };
    let cart = Cart { customer_id: "bob".into(), products: vec!["kettle".into()], coupon: Some("TEA".into()), expires };
    let items = [
        customer("ann", "Ann", 12).to_items()?,
        customer("bob", "Bob", 3).to_items()?,
        order("ann", date(2026, 9, 30), 1, Status::Shipped, 4_000).to_items()?,
        order("ann", date(2026, 10, 31), 3, Status::Open, 12_000).to_items()?,
        order("bob", date(2026, 10, 15), 2, Status::Open, 99_000).to_items()?,
        cart.to_items()?,
    ];
    Ok(items.concat())
}
