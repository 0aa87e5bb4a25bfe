//! One to many: a publisher's books share its partition, and an index finds a book without its publisher.

use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use serde::{Deserialize, Serialize};

use crate::print::{answer, ask};

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(pk = "PUBLISHER#<publisher>", sk = "BOOK#<id>")]
#[dynamo(gsi(name = "by_id", partition_key = "sk"), index(by_id, pk = "BOOK#<id>"))]
struct Book {
    publisher: String,
    id: String,
    title: String,
}

pub async fn run() -> Result<()> {
    let table = testing::table::<Book>().await?;
    let books = [("murray", "b1", "Emma"), ("murray", "b2", "Persuasion"), ("constable", "b3", "Dracula")]
        .map(|(publisher, id, title)| Book { publisher: publisher.into(), id: id.into(), title: title.into() });
    Batch::write(books.iter().map(Book::upsert)).send(&table).await?;

    let found = ask!("One to many: a publisher's books", Book::query("murray")).all(&table).await?;
    answer(&found);
    assert_eq!(found, books[..2]);

    let found = ask!("One to many: a book by its id alone", Book::by_id("b3")).first(&table).await?;
    answer(&found);
    assert_eq!(found.as_ref(), Some(&books[2]));
    Ok(())
}
