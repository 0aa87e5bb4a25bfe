//! A shop's customers and orders in one table: each access pattern, the request that serves it, and its answer.
//!
//! `cargo run --example shop`

mod print;

use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

use crate::print::{answer, ask};

#[derive(Debug, DynamoTable)]
#[dynamo(gsi(name = "gsi1"))]
enum Shop {
    Customer(Customer),
    Order(Order),
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<id>", sk = "PROFILE")]
#[dynamo(unique(by_email, key = "EMAIL#<email:lower>"))]
struct Customer {
    id: String,
    name: String,
    email: String,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Shop, pk = "CUSTOMER#<customer_id>", sk = "ORDER#<date>#<number:04>")]
#[dynamo(index(by_status, on = "gsi1", pk = "STATUS#<status>", sk = "<date>"))]
struct Order {
    customer_id: String,
    date: Date,
    number: u32,
    status: Status,
    total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, KeyPart, Serialize, Deserialize)]
enum Status {
    Open,
    Shipped,
}

#[derive(Debug, DynamoCollection)]
struct Account {
    customer: Option<Customer>,
    orders: Vec<Order>,
}

#[tokio::main]
async fn main() -> Result<()> {
    let shop = testing::table::<Shop>().await?;
    stock(&shop).await?;

    let request = ask!("A customer by id", Customer::get("ann"));
    let ann = request.send(&shop).await?;
    answer(&ann);
    assert_eq!(ann.map(|ann| ann.name).as_deref(), Some("Ann"));

    let request = ask!("A customer by email, in any case", Customer::by_email("BOB@example.com"));
    let bob = request.send(&shop).await?;
    answer(&bob);
    assert_eq!(bob.map(|bob| bob.id).as_deref(), Some("bob"));

    let request = ask!(
        "A customer's orders in October, the last day included",
        Order::query("ann").date_in(date(2026, 10, 1)..=date(2026, 10, 31))
    );
    let october = request.all(&shop).await?;
    answer(&october);
    assert_eq!(numbers(&october), [2, 3]);

    let request = ask!(
        "Large open orders, newest first, two to a page",
        Order::by_status(Status::Open).filter(|o| o.total.gt(100)).descending()
    );
    let first = request.clone().page(&shop, 2).await?;
    let second = request.after(first.next).page(&shop, 2).await?;
    answer(first.items.iter().chain(&second.items));
    assert_eq!((numbers(&first.items), numbers(&second.items), second.next), (vec![4, 3], vec![5], None));

    let request = ask!(
        "Ship an order; its index key follows",
        Order::update("ann", date(2026, 10, 31), 3)
            .set(|o| o.status, Status::Shipped)
            .when(|o| o.status.eq(Status::Open))
            .returning_new()
    );
    answer([&request.send(&shop).await?]);
    assert_eq!(numbers(&Order::by_status(Status::Shipped).all(&shop).await?), [1, 3]);

    let request = ask!("A customer with their orders, in one query", Account::of(Customer::query("bob")));
    let account = request.send(&shop).await?;
    answer([&account]);
    assert_eq!((account.customer.is_some(), numbers(&account.orders)), (true, vec![5]));

    let request = ask!("How many entities there are", Shop::scan());
    let count = request.count(&shop).await?;
    answer([count]);
    assert_eq!(count, 7);
    Ok(())
}

async fn stock(shop: &Table<Shop>) -> Result<()> {
    let customers = [("ann", "Ann"), ("bob", "Bob")].map(|(id, name)| Customer {
        id: id.into(),
        name: name.into(),
        email: format!("{id}@example.com"),
    });
    let orders = [
        ("ann", date(2026, 9, 30), 1, Status::Shipped, 40),
        ("ann", date(2026, 10, 1), 2, Status::Open, 75),
        ("ann", date(2026, 10, 31), 3, Status::Open, 120),
        ("ann", date(2026, 11, 1), 4, Status::Open, 310),
        ("bob", date(2026, 10, 15), 5, Status::Open, 990),
    ]
    .map(|(customer, date, number, status, total)| Order {
        customer_id: customer.into(),
        date,
        number,
        status,
        total,
    });
    Transaction::new().with_all(customers.iter().map(Customer::create)).send(shop).await?;
    Batch::write(orders.iter().map(Order::upsert)).send(shop).await
}

fn numbers(orders: &[Order]) -> Vec<u32> {
    orders.iter().map(|order| order.number).collect()
}
