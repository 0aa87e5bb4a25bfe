//! One to one: a book has one id and one ISBN. The id is a simple primary key, and an index finds the ISBN.

use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use serde::{Deserialize, Serialize};

use crate::print::{answer, ask};

/// Each key is a field's own attribute, so the item holds `Id`, `Isbn` and `Title`, and nothing else.
#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
#[dynamo(partition_key = number("Id"), pk = "<id>")]
#[dynamo(gsi(name = "by_isbn", partition_key = "Isbn"), index(by_isbn, pk = "<isbn>"))]
struct Book {
    id: u32,
    isbn: String,
    title: String,
}

pub async fn run() -> Result<()> {
    let books = testing::table::<Book>().await?;
    let emma = Book { id: 101, isbn: "978-0-00-000101-6".into(), title: "Emma".into() };
    let dracula = Book { id: 102, isbn: "978-0-00-000102-3".into(), title: "Dracula".into() };
    Batch::write([emma.upsert(), dracula.upsert()]).send(&books).await?;

    let book = ask!("One to one: a book by id", Book::get(101)).send(&books).await?;
    answer(&book);
    assert_eq!(book, Some(emma));

    let book = ask!("One to one: a book by ISBN", Book::by_isbn(&dracula.isbn)).first(&books).await?;
    answer(&book);
    assert_eq!(book, Some(dracula));
    Ok(())
}
