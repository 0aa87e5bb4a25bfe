//! The options that every query and scan has.

use std::marker::PhantomData;

use derive_where::derive_where;

use super::access::{HasOrder, ReadsConsistently};
use super::{DynamoProjection, Readable};
use crate::mapping::{Entity, TableModel};
use crate::paths::roles::Filtering;
use crate::paths::{Condition, DynamoDocument, with_paths};
use crate::plan::{Cursor, ReadSpec, explain};

/// A query or a scan. One of the methods of [`Fetch`](crate::Fetch) sends it.
///
/// The derive gives an entity a type for its `query`, and one for each index accessor. For `Order` and the accessor
/// `by_status` they are `OrderDynamoQuery` and `OrderDynamoByStatus`. Besides the methods here, those types have
/// `<part>_eq`, `<part>_in` and `<part>_starts_with` for the next part of the sort key. Their first type parameter is
/// a [`PartsSelected`](crate::bounds::PartsSelected), which counts the parts that have been selected by, and their
/// second is what the query returns. Both have defaults, so the bare name is the type that the accessor returns.
///
/// A function that takes or returns any read of orders can say `impl ReadRequest<Item = Order, Table = Shop>`.
///
/// ```
#[doc = example!(shop)]
///
/// // A struct can hold a query under the name of its type.
/// struct Dashboard { open: OrderDynamoByStatus }
///
/// fn latest(query: OrderDynamoByStatus) -> impl ReadRequest<Item = Order, Table = Shop> {
///     query.number_in(2..).descending()
/// }
///
/// let dashboard = Dashboard { open: Order::by_status("open") };
/// assert_eq!(latest(dashboard.open).first(&shop).await?.unwrap().number, 3);
#[doc = example!(end)]
/// ```
pub trait ReadRequest: Sized {
    /// What the read returns.
    type Item: Readable;
    /// The table that is read.
    type Table: TableModel;
    /// The entity whose fields a filter can test.
    type Entity;
    /// The type of the query before any selection, or [`Scanning`](crate::bounds::Scanning) for a scan.
    type Accessor: 'static;
    /// The [`IndexNumber`](crate::bounds::IndexNumber) of a query, or [`Scanning`](crate::bounds::Scanning) for a scan.
    type Index;
    /// A [`PartsSelected`](crate::bounds::PartsSelected).
    type Stage;

    #[doc(hidden)]
    fn spec(&self) -> &ReadSpec;
    #[doc(hidden)]
    fn into_spec(self) -> ReadSpec;
    #[doc(hidden)]
    fn from_spec(spec: ReadSpec) -> Self;

    /// Keeps only the entities that pass a test. Those that fail it are still read, and are billed.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let large = Order::query("ann").filter(|o| o.total.gt(100));
    /// assert_eq!(numbers(large.clone().all(&orders).await?), [2, 3]);
    ///
    /// // An entity must pass every filter.
    /// assert_eq!(numbers(large.filter(|o| o.note.is_none()).all(&orders).await?), [3]);
    #[doc = example!(end)]
    /// ```
    fn filter(
        self,
        test: impl for<'a> FnOnce(&'a <Self::Entity as DynamoDocument>::Paths<'a, Filtering<Self::Accessor>>) -> Condition,
    ) -> Self
    where
        Self::Entity: Entity + DynamoDocument,
    {
        changed(self, |read| read.add_filter(with_paths::<Self::Entity, _, _>(test).into_predicate()?))
    }

    /// Reads from the greatest sort key down to the least.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// assert_eq!(numbers(Order::query("ann").descending().all(&orders).await?), [3, 2, 1]);
    #[doc = example!(end)]
    /// ```
    fn descending(self) -> Self
    where
        Self::Index: HasOrder,
    {
        let mut read = self.into_spec();
        read.change_query(|query| {
            query.descending = true;
            Ok(())
        });
        Self::from_spec(read)
    }

    /// Makes the read strongly consistent, so that it sees every write that has finished. This doubles its cost.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// Order::delete("ann", 2).send(&orders).await?;
    /// assert_eq!(numbers(Order::query("ann").consistent().all(&orders).await?), [1, 3]);
    #[doc = example!(end)]
    /// ```
    fn consistent(self) -> Self
    where
        Self::Index: ReadsConsistently,
    {
        Self::from_spec(ReadSpec { consistent: true, ..self.into_spec() })
    }

    /// Continues after the page that gave this cursor. `None` starts at the beginning.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let first = Order::query("ann").after(None).page(&orders, 2).await?;
    /// let second = Order::query("ann").after(first.next).page(&orders, 2).await?;
    /// assert_eq!(numbers(first.items), [1, 2]);
    /// assert_eq!(numbers(second.items), [3]);
    #[doc = example!(end)]
    /// ```
    fn after(self, cursor: impl Into<Option<Cursor>>) -> Self {
        Self::from_spec(ReadSpec { after: cursor.into(), ..self.into_spec() })
    }

    /// Ends the read after this many results, however many items it must read to find them. The count starts at the
    /// cursor, if there is one.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let one_large = Order::query("ann").filter(|o| o.total.gt(100)).take(1);
    /// assert_eq!(numbers(one_large.all(&orders).await?), [2]);
    #[doc = example!(end)]
    /// ```
    fn take(self, results: usize) -> Self {
        Self::from_spec(ReadSpec { take: Some(results), ..self.into_spec() })
    }

    /// Caps the number of items that are read for one page. The page may then be short, and its cursor points after
    /// the last item that was read.
    ///
    /// That item may be one that the caller must not see. So `page` is an error unless the handle comes from
    /// [`with_cursor_keys`](crate::Table::with_cursor_keys) or [`with_plain_cursors`](crate::Table::with_plain_cursors).
    ///
    /// ```
    #[doc = example!(orders)]
    /// # let secret = [7; 32];
    ///
    /// let orders = orders.with_cursor_keys([secret]);
    /// let largest = Order::query("ann").filter(|o| o.total.gt(200)).read_at_most(2);
    ///
    /// // Neither of the first two orders passes the filter, so the page is empty but is not the last.
    /// let page = largest.clone().page(&orders, 10).await?;
    /// assert!(page.items.is_empty() && page.next.is_some());
    /// assert_eq!(numbers(largest.after(page.next).page(&orders, 10).await?.items), [3]);
    #[doc = example!(end)]
    /// ```
    fn read_at_most(self, items: usize) -> Self {
        changed(self, |read| {
            read.read_at_most = Some(items);
            if items == 0 { Err(error!(InvalidRequest, "`read_at_most(0)` could never read on")) } else { Ok(()) }
        })
    }

    /// Passes over the items that cannot be read, where the read would otherwise fail. Those are the items that do not
    /// decode, and those whose key is nearly the entity's but is spelled otherwise.
    ///
    /// [`Meter::items_skipped`](crate::Meter::items_skipped) tells how many there were, and each page that has any is
    /// logged as a warning.
    ///
    /// ```
    #[doc = example!(orders)]
    /// # use aws_sdk_dynamodb::types::AttributeValue::S;
    /// # let put = orders.client().put_item().table_name(orders.name());
    /// # put.item("pk", S("CUSTOMER#ann".into())).item("sk", S("ORDER#7".into())).send().await.unwrap();
    ///
    /// // Another program has written an order under the key `ORDER#7`, with no padding.
    /// assert_eq!(Order::query("ann").all(&orders).await.unwrap_err().kind(), ErrorKind::Decode);
    ///
    /// let (orders, meter) = orders.metered();
    /// assert_eq!(numbers(Order::query("ann").skip_unreadable().all(&orders).await?), [1, 2, 3]);
    /// assert_eq!(meter.items_skipped(), 1);
    #[doc = example!(end)]
    /// ```
    fn skip_unreadable(self) -> Self {
        Self::from_spec(ReadSpec { skips_unreadable: true, ..self.into_spec() })
    }

    /// Returns the projection `P`, and fetches only the attributes and chunks that it names.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// #[derive(Debug, PartialEq, DynamoProjection)]
    /// #[dynamo(of = Order)]
    /// struct Total { total: u64 }
    ///
    /// let totals = Order::query("ann").number_in(..=2).select::<Total>().all(&orders).await?;
    /// assert_eq!(totals, [Total { total: 40 }, Total { total: 120 }]);
    #[doc = example!(end)]
    /// ```
    fn select<P: DynamoProjection<Of = Self::Entity>>(self) -> Selected<P, Self> {
        let mut read = self.into_spec();
        read.set_projections(vec![P::projection()]);
        Selected::from_spec(read)
    }

    /// Describes the request without sending it: its operation, index, keys and expressions.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(
    ///     Order::query("ann").filter(|o| o.total.gt(100)).descending().explain(),
    ///     r#"Query Order, descending
    ///   key: pk = "CUSTOMER#ann" AND begins_with(sk, "ORDER#")
    ///   filter: total > 100"#
    /// );
    #[doc = example!(end)]
    /// ```
    fn explain(&self) -> String {
        explain::read(self.spec())
    }
}

/// Changes a read. If the change fails, its error is reported when the read is sent.
pub(super) fn changed<R: ReadRequest>(request: R, change: impl FnOnce(&mut ReadSpec) -> crate::Result<()>) -> R {
    let mut read = request.into_spec();
    let changed = change(&mut read);
    read.note(changed);
    R::from_spec(read)
}

/// The query or scan `R`, returning the projection `P`. [`ReadRequest::select`] makes one.
#[derive_where(Clone, Debug)]
#[must_use = "a request does nothing until it is sent"]
pub struct Selected<P, R>(ReadSpec, PhantomData<fn() -> (P, R)>);

impl<P: Readable, R: ReadRequest> ReadRequest for Selected<P, R> {
    type Item = P;
    type Table = R::Table;
    type Entity = R::Entity;
    type Accessor = R::Accessor;
    type Index = R::Index;
    type Stage = R::Stage;

    crate::__wraps_read_spec!();
}

/// Implements the hidden methods of [`ReadRequest`] for a tuple struct of a `ReadSpec` and a `PhantomData`.
#[doc(hidden)]
#[macro_export]
macro_rules! __wraps_read_spec {
    () => {
        fn spec(&self) -> &$crate::__private::ReadSpec {
            &self.0
        }

        fn into_spec(self) -> $crate::__private::ReadSpec {
            self.0
        }

        fn from_spec(spec: $crate::__private::ReadSpec) -> Self {
            Self(spec, $crate::__private::PhantomData)
        }
    };
}
