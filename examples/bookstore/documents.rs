//! Documents: books, films and albums share their keys, and each has its own details in one nested attribute. A local
//! index sorts the editions of a product by another attribute than the table does.

use dynamo_entity::prelude::*;
use dynamo_entity::{Result, testing};
use serde::{Deserialize, Serialize};

use crate::print::{answer, ask};

#[derive(Debug, PartialEq, DynamoEntity, Serialize, Deserialize)]
#[dynamo(partition_key = "product", sort_key = "category", pk = "<product>", sk = "<category>")]
#[dynamo(lsi(name = "by_price", sort_key = number("price")), index(by_price, sk = "<price>"))]
struct Edition {
    product: String,
    category: Category,
    price: u32,
    details: Details,
}

#[derive(Clone, Copy, Debug, PartialEq, KeyPart, Serialize, Deserialize)]
enum Category {
    Book,
    Film,
    Album,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Details {
    Book { author: String, pages: u32 },
    Film { year: u16, minutes: u32 },
    Album { tracks: Vec<String> },
}

pub async fn run() -> Result<()> {
    let table = testing::table::<Edition>().await?;
    let editions = [
        (Category::Book, 9, Details::Book { author: "Bram Stoker".into(), pages: 418 }),
        (Category::Album, 12, Details::Album { tracks: vec!["Overture".into(), "The Castle".into()] }),
        (Category::Film, 20, Details::Film { year: 1931, minutes: 74 }),
    ]
    .map(|(category, price, details)| Edition { product: "dracula".into(), category, price, details });
    Batch::write(editions.iter().map(Edition::upsert)).send(&table).await?;
    let [book, album, film] = &editions;

    let found = ask!("Documents: a product as a film", Edition::get("dracula", Category::Film)).send(&table).await?;
    answer(&found);
    assert_eq!(found.as_ref(), Some(film));

    let found = ask!("Documents: a product in every category", Edition::query("dracula")).all(&table).await?;
    answer(&found);
    assert!(found.iter().eq([album, book, film]));

    let request = Edition::by_price("dracula").price_in(..15).consistent();
    let found = ask!("Documents: its editions under 15, cheapest first", request).all(&table).await?;
    answer(&found);
    assert!(found.iter().eq([book, album]));
    Ok(())
}
