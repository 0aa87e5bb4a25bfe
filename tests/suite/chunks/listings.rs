//! Queries, scans and pages of entities with chunks.

use dynamo_entity::prelude::*;
use futures_util::TryStreamExt as _;

use super::design::{Customer, Doc, Order, Site, customer, doc, in_turn, logged, order, sent, site_with};

/// Document names in key order. Several sort between `DOC#a` and its chunk `DOC#a#BODY`, and some hold the separator.
const NAMES: [&str; 10] = ["", "a", "a b", "a!", "a#", "a#A", "a#BODYx", "a$", "b", "é"];

fn docs() -> Vec<Doc> {
    NAMES.into_iter().zip(0..).map(|(name, revision)| doc(name, revision)).collect()
}

fn orders(numbers: impl IntoIterator<Item = u32>) -> Vec<Order> {
    numbers.into_iter().map(|number| order("ann", number)).collect()
}

/// The results of all pages. Unless a cap on reading cuts them short, each but the last is full.
async fn paged<R>(site: &Table<Site>, request: R, size: usize, cap: Option<usize>) -> Vec<R::Item>
where
    R: ReadRequest<Table = Site> + Clone,
{
    let request = request.read_at_most(cap.unwrap_or(usize::MAX));
    let site = &site.with_cursor_keys([[7; 32]]);
    let mut results = Vec::new();
    let mut cursor = None;
    loop {
        let page = request.clone().after(cursor).page(site, size).await.unwrap();
        assert!(page.items.len() == size || page.items.len() < size && (cap.is_some() || page.next.is_none()));
        results.extend(page.items);
        cursor = page.next;
        if cursor.is_none() {
            return results;
        }
    }
}

const PAGINGS: [(usize, Option<usize>); 6] = [(1, None), (2, None), (3, None), (10, None), (2, Some(1)), (3, Some(4))];

#[tokio::test]
async fn a_page_never_ends_inside_an_entity_in_either_direction() {
    let site = site_with(docs().iter().map(Doc::create)).await;
    let mut docs = docs();
    let mut orders = orders(0..7);
    in_turn(orders.iter().map(Order::create)).with(customer("ann").create()).send(&site).await.unwrap();
    let (site, log) = logged(&site);
    for (size, cap) in PAGINGS {
        assert_eq!(paged(&site, Doc::query("f"), size, cap).await, docs);
        assert_eq!(paged(&site, Order::query("ann"), size, cap).await, orders);
        assert_eq!(paged(&site, Order::by_region("north"), size, cap).await, orders);
    }
    docs.reverse();
    orders.reverse();
    for (size, cap) in PAGINGS {
        assert_eq!(paged(&site, Doc::query("f").descending(), size, cap).await, docs);
        assert_eq!(paged(&site, Order::query("ann").descending(), size, cap).await, orders);
        assert_eq!(paged(&site, Order::by_region("north").descending(), size, cap).await, orders);
    }
    assert!(!sent(&log).contains(&"TransactGetItems".to_owned()), "a chunk was taken to be missing");
}

#[tokio::test]
async fn a_selection_returns_whole_entities_at_both_ends() {
    let site = site_with(docs().iter().map(Doc::create)).await;
    let docs = docs();
    in_turn(orders(0..10).iter().map(Order::create)).send(&site).await.unwrap();
    let query = || Order::query("ann");
    assert_eq!(query().number_in(3..=6).all(&site).await.unwrap(), orders(3..=6));
    assert_eq!(query().number_in(3..6).descending().all(&site).await.unwrap(), orders([5, 4, 3]));
    assert_eq!(query().number_in(6..).all(&site).await.unwrap(), orders(6..10));
    assert_eq!(query().number_eq(9).all(&site).await.unwrap(), orders([9]));

    assert_eq!(Doc::query("f").name_starts_with("a#").all(&site).await.unwrap(), docs[4..7]);
    assert_eq!(Doc::query("f").name_in("a"..="a!").all(&site).await.unwrap(), docs[1..4]);
    for expected in &docs {
        assert_eq!(Doc::query("f").name_eq(&expected.name).first(&site).await.unwrap().as_ref(), Some(expected));
        assert_eq!(Doc::get("f", &expected.name).send(&site).await.unwrap().as_ref(), Some(expected));
    }
}

#[tokio::test]
async fn a_filter_tests_the_head_and_keeps_the_chunks() {
    let site = site_with(orders(0..10).iter().map(Order::create)).await;
    let large = Order::query("ann").filter(|o| o.total.gt(50));
    assert_eq!(paged(&site, large, 3, None).await, orders(6..10));
    // A chunk's item has no `total`, so every chunk passes this filter.
    assert_eq!(Order::query("ann").filter(|o| o.total.ne(0)).all(&site).await.unwrap(), orders(1..10));
    assert_eq!(Order::scan().filter(|o| o.total.eq(30)).all(&site).await.unwrap(), orders([3]));
}

#[tokio::test]
async fn every_end_of_a_query_counts_entities_and_not_items() {
    let site = site_with(orders(0..10).iter().map(Order::create)).await;
    assert_eq!(Order::query("ann").count(&site).await.unwrap(), 10);
    assert_eq!(Site::scan().count(&site).await.unwrap(), 10);
    assert_eq!(Order::query("ann").take(4).all(&site).await.unwrap(), orders(0..4));
    assert_eq!(Order::query("ann").descending().first(&site).await.unwrap(), Some(order("ann", 9)));
    assert_eq!(Order::query("ann").stream(&site).try_collect::<Vec<_>>().await.unwrap(), orders(0..10));
}

#[tokio::test]
async fn a_scan_returns_each_entity_once_and_whole() {
    let site = site_with(docs().iter().map(Doc::create)).await;
    let ids = ["ann", "bob", "cy"];
    in_turn(ids.map(|id| customer(id).create())).with(order("ann", 3).create()).send(&site).await.unwrap();
    let others = ids.map(|id| Site::from(customer(id))).into_iter().chain([order("ann", 3).into()]);
    let expected: Vec<Site> = docs().into_iter().map(Site::from).chain(others).collect();
    for found in [
        Site::scan().all(&site).await.unwrap(),
        Site::scan().segments(3).all(&site).await.unwrap(),
        paged(&site, Site::scan(), 3, None).await,
        paged(&site, Site::scan(), 3, Some(5)).await,
    ] {
        assert!(found.len() == expected.len() && expected.iter().all(|entity| found.contains(entity)), "{found:?}");
    }
}

#[tokio::test]
async fn a_listing_sends_no_request_for_each_entity() {
    let table = site_with(orders(0..30).iter().map(Order::create)).await;
    let customers: Vec<_> = (10..40).map(|id| customer(&id.to_string())).collect();
    let batch = in_turn(customers.iter().map(Customer::create)).with_all(docs().iter().map(Doc::create));
    batch.send(&table).await.unwrap();
    let (site, log) = logged(&table);

    assert_eq!(Order::query("ann").all(&site).await.unwrap().len(), 30);
    assert_eq!(sent(&log), ["Query"]);
    assert_eq!(Doc::query("f").all(&site).await.unwrap().len(), 10);
    assert_eq!(sent(&log), ["Query", "BatchGetItem"]);
    assert_eq!(Customer::by_region("north").all(&site).await.unwrap(), customers);
    assert_eq!(sent(&log), ["Query", "BatchGetItem"]);
    assert_eq!(Customer::by_region("north").count(&site).await.unwrap(), 30);
    assert_eq!(sent(&log), ["Query"]);
    assert_eq!(Customer::scan().all(&site).await.unwrap().len(), 30);
    assert_eq!(sent(&log), ["Scan"]);
    assert_eq!(Site::scan().all(&site).await.unwrap().len(), 70);
    assert_eq!(sent(&log), ["Scan", "BatchGetItem"], "a chunk that a scan did not see may be on another page");
    assert_eq!(Order::query("ann").number_in(3..=20).all(&site).await.unwrap(), orders(3..=20));
    assert!(sent(&log).len() <= 2);
}

#[derive(Debug, PartialEq, DynamoEntity, serde::Serialize, serde::Deserialize)]
#[dynamo(pk = "USER#<user>", sk = "POST#<id:02>")]
#[dynamo(gsi(name = "inverted", partition_key = "sk", sort_key = "pk"), lsi(name = "by_rank", sort_key = "rank_key"))]
#[dynamo(index(inverted, pk = "POST#<id:02>", sk = "USER#<user>"), index(by_rank, sk = "<rank:02>"))]
struct Post {
    user: String,
    id: u8,
    rank: u8,
    #[dynamo(chunk("POST#<id:02>#TEXT", value))]
    text: String,
}

#[tokio::test]
async fn a_local_and_an_inverted_index_return_whole_entities() {
    let table = dynamo_entity::testing::table::<Post>().await.unwrap();
    let posts = [("bob", 1, 0), ("ann", 1, 9), ("ann", 2, 5)].map(|(user, id, rank)| Post {
        user: user.into(),
        id,
        rank,
        text: format!("{user} {id}"),
    });
    in_turn(posts.iter().map(Post::create)).send(&table).await.unwrap();
    assert!(Post::inverted(1).descending().all(&table).await.unwrap().iter().eq(&posts[..2]));
    assert!(Post::by_rank("ann").descending().consistent().all(&table).await.unwrap().iter().eq(&posts[1..]));
}
