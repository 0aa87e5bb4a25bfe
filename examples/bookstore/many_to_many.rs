//! Many to many, as an adjacency list: a purchase is an edge from a customer to a book. The table reads the edges of
//! a customer, and an index with the two keys swapped reads those of a book.

use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use serde::{Deserialize, Serialize};

use crate::print::{answer, ask};

#[derive(DynamoTable)]
#[dynamo(gsi(name = "inverted", partition_key = "sk", sort_key = "pk"))]
enum Sales {
    Customer(Customer),
    Book(Book),
    Purchase(Purchase),
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Sales, pk = "CUSTOMER#<id>", sk = "CUSTOMER#<id>")]
struct Customer {
    id: String,
    name: String,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Sales, pk = "BOOK#<id>", sk = "BOOK#<id>")]
#[dynamo(index(inverted, pk = "BOOK#<id>", sk = "BOOK#<id>"))]
struct Book {
    id: String,
    title: String,
}

#[derive(Debug, DynamoEntity, Serialize, Deserialize)]
#[dynamo(table = Sales, pk = "CUSTOMER#<customer>", sk = "BOOK#<book>")]
#[dynamo(index(by_book, on = "inverted", pk = "BOOK#<book>", sk = "CUSTOMER#<customer>"))]
struct Purchase {
    customer: String,
    book: String,
}

/// A node and its edges share a partition, so one query reads both.
#[derive(Debug, DynamoCollection)]
struct Shelf {
    customer: Option<Customer>,
    purchases: Vec<Purchase>,
}

#[derive(Debug, DynamoCollection)]
#[dynamo(on = "inverted")]
struct Readership {
    book: Option<Book>,
    purchases: Vec<Purchase>,
}

pub async fn run() -> Result<()> {
    let sales = testing::table::<Sales>().await?;
    let customers = [("ann", "Ann"), ("bob", "Bob")].map(|(id, name)| Customer { id: id.into(), name: name.into() });
    let books = [("b1", "Emma"), ("b2", "Dracula")].map(|(id, title)| Book { id: id.into(), title: title.into() });
    let purchases = [("ann", "b1"), ("ann", "b2"), ("bob", "b2")]
        .map(|(customer, book)| Purchase { customer: customer.into(), book: book.into() });
    Batch::write(customers.iter().map(Customer::upsert))
        .with_all(books.iter().map(Book::upsert))
        .with_all(purchases.iter().map(Purchase::upsert))
        .send(&sales)
        .await?;

    let shelf = ask!("Many to many: a customer's books", Shelf::of(Purchase::query("ann"))).send(&sales).await?;
    answer([&shelf]);
    assert!(shelf.customer.is_some_and(|customer| customer.name == "Ann"));
    assert!(shelf.purchases.iter().map(|purchase| &purchase.book).eq(["b1", "b2"]));

    let readers = ask!("Many to many: a book's buyers", Readership::of(Purchase::by_book("b2"))).send(&sales).await?;
    answer([&readers]);
    assert!(readers.book.is_some_and(|book| book.title == "Dracula"));
    assert!(readers.purchases.iter().map(|purchase| &purchase.customer).eq(["ann", "bob"]));
    Ok(())
}
