//! The classic relationships, each as a small table of a bookstore, and each access pattern as one request.
//!
//! `cargo run --example bookstore`

mod documents;
mod hierarchy;
mod many_to_many;
mod one_to_many;
mod one_to_one;
#[path = "../print/mod.rs"]
mod print;

#[tokio::main]
async fn main() -> dynamo_entity::Result<()> {
    one_to_one::run().await?;
    one_to_many::run().await?;
    many_to_many::run().await?;
    hierarchy::run().await?;
    documents::run().await
}
