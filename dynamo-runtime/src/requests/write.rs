//! The typed writes, and what they all can be told.

use std::marker::PhantomData;

use derive_where::derive_where;

use crate::Result;
use crate::keys::{KeyArguments, argument_source};
use crate::mapping::{EncodedEntity, Entity, IsVersioned, StoredEntity, TableModel};
use crate::paths::roles::Writing;
use crate::paths::{Condition, DynamoDocument, with_paths};
use crate::plan::write::{PutMode, WriteKind};
use crate::plan::{ReturnValues, WriteSpec, explain};

/// What a [`Write`] does, as a type.
pub mod verb {
    markers! {
        /// Writes a whole entity.
        Put;
        /// Changes some fields.
        Update;
        /// Removes an entity.
        Delete;
        /// Writes nothing.
        Check;
    }
}

/// A write to the entity `E`. `V` is its [`verb`], and `R` is what it returns. It usually goes by the name of [`Put`],
/// [`Update`](crate::Update), [`Delete`] or [`Check`].
///
/// A write is encoded when it is built, so it borrows nothing. Anything wrong with it is reported when it is sent.
///
/// ```
#[doc = example!(start)]
///
/// // The key is too long, but building the write does not fail.
/// let write = Order { customer: "x".repeat(3000), ..order(1) }.create();
/// assert_eq!(write.send(&orders).await.unwrap_err().kind(), ErrorKind::InvalidKey);
#[doc = example!(end)]
/// ```
#[derive_where(Clone)]
#[must_use = "a request does nothing until it is sent"]
pub struct Write<E, V, R = ()> {
    pub(crate) spec: Result<WriteSpec>,
    /// Makes the result from the entity that the write returned, if it returned one.
    pub(crate) decode: fn(Option<StoredEntity<'_>>) -> Result<R>,
    marker: PhantomData<fn() -> (E, V)>,
}

/// A write of a whole entity, from `create`, `replace` or `upsert`.
///
/// ```
#[doc = example!(start)]
///
/// let puts: [dynamo_entity::Put<Order>; 2] = [order(1).create(), order(2).upsert()];
/// Batch::write(puts).send(&orders).await?;
/// assert_eq!(Order::query("ann").consistent().count(&orders).await?, 2);
#[doc = example!(end)]
/// ```
pub type Put<E, R = ()> = Write<E, verb::Put, R>;

/// The removal of an entity, with its chunks and its unique values. It is not an error if there is no such entity.
///
/// ```
#[doc = example!(orders)]
///
/// Order::delete("ann", 2).send(&orders).await?;
/// Order::delete("ann", 99).send(&orders).await?;
/// assert_eq!(numbers(Order::query("ann").consistent().all(&orders).await?), [1, 3]);
#[doc = example!(end)]
/// ```
pub type Delete<E, R = ()> = Write<E, verb::Delete, R>;

/// A condition in a transaction, on an entity that the transaction does not write. Without a `when`, the condition is
/// that the entity exists.
///
/// ```
#[doc = example!(shop)]
///
/// let place = |customer: &str| {
///     let order = Order { customer: customer.into(), number: 4, status: "open".into() };
///     Transaction::new().with(Customer::check(customer)).with(order.create())
/// };
/// place("ann").send(&shop).await?;
/// assert_eq!(place("nobody").send(&shop).await.unwrap_err().kind(), ErrorKind::NotFound);
#[doc = example!(end)]
/// ```
pub type Check<E> = Write<E, verb::Check>;

impl<E: Entity, V> Write<E, V> {
    pub(super) fn new(spec: Result<WriteSpec>) -> Self {
        Self { spec, decode: |_| Ok(()), marker: PhantomData }
    }

    pub(super) fn by_key(arguments: KeyArguments<'_>, kind: WriteKind) -> Self {
        let parts = &argument_source(arguments);
        Self::new(E::model().head_key(parts).map(|key| WriteSpec::by_parts(E::model(), key, parts, kind)))
    }

    fn returning<R>(self, which: ReturnValues, decode: fn(Option<StoredEntity<'_>>) -> Result<R>) -> Write<E, V, R> {
        Write { spec: self.spec.map(|spec| WriteSpec { returning: Some(which), ..spec }), decode, marker: PhantomData }
    }

    pub(super) fn returning_entity(self, which: ReturnValues) -> Write<E, V, E> {
        self.returning(which, |stored| {
            stored.ok_or_else(|| error!(InvalidResponse, "its response lacks the item"))?.decode()
        })
    }

    fn returning_old_if_any(self) -> Write<E, V, Option<E>> {
        self.returning(ReturnValues::Old, |stored| stored.map(StoredEntity::decode).transpose())
    }
}

impl<E: Entity, V, R> Write<E, V, R> {
    pub(super) fn changed(self, change: impl FnOnce(&mut WriteSpec) -> Result<()>) -> Self {
        Self { spec: self.spec.and_then(|mut spec| change(&mut spec).map(|()| spec)), ..self }
    }

    /// Writes only if the stored entity passes a test. If this is called several times, every test must pass.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let discontinue = Product::delete("pen").when(|p| p.stock.eq(0));
    /// let refused = discontinue.clone().send(&products).await;
    /// assert_eq!(refused.unwrap_err().kind(), ErrorKind::ConditionFailed);
    ///
    /// Product::update("pen").set(|p| p.stock, 0).send(&products).await?;
    /// discontinue.send(&products).await?;
    #[doc = example!(end)]
    /// ```
    pub fn when(self, test: impl for<'a> FnOnce(&'a E::Paths<'a, Writing>) -> Condition) -> Self
    where
        E: DynamoDocument,
    {
        self.changed(|spec| {
            let conjuncts = with_paths::<E, _, _>(test).into_predicate()?.conjuncts();
            spec.condition.get_or_insert_default().extend(conjuncts);
            Ok(())
        })
    }

    /// Writes only if the stored entity has this version.
    ///
    /// The argument can be of any integer type. A value that the `version` field cannot hold fails as
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue).
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let restock = Product::update("pen").set(|p| p.stock, 20).if_version(1);
    /// restock.clone().send(&products).await?;
    /// assert_eq!(restock.send(&products).await.unwrap_err().kind(), ErrorKind::VersionConflict);
    #[doc = example!(end)]
    /// ```
    pub fn if_version(self, version: impl TryInto<i128>) -> Self
    where
        E::Versioning: IsVersioned,
    {
        self.changed(|spec| {
            let version = version.try_into().map_err(|_| error!(InvalidValue, "no stored version is this large"))?;
            spec.expected_version = Some(version.to_string().into());
            Ok(())
        })
    }

    /// Sends the write as a transaction with a token, so that it can safely be sent again if its response is lost.
    /// That costs twice the capacity, and avoids most [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) errors.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// use dynamo_entity::testing::{Fault, Faults};
    ///
    /// let faults = Faults::default();
    /// faults.next(Fault::LostReply);
    /// Product::update("pen").add(|p| p.stock, 1).exactly_once().send(&products.with_faults(&faults)).await?;
    ///
    /// assert_eq!(faults.count(Fault::LostReply), 1);
    /// assert_eq!(Product::get("pen").consistent().send(&products).await?.unwrap().stock, 6);
    #[doc = example!(end)]
    /// ```
    pub fn exactly_once(self) -> Self {
        self.changed(|spec| {
            spec.exactly_once = true;
            Ok(())
        })
    }
}

impl<E, V, R> Write<E, V, R> {
    /// Describes the request without sending it: its operation, keys and expressions.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(
    ///     Order::update("ann", 1).set(|o| o.total, 25).explain(),
    ///     r#"UpdateItem Order
    ///   key: pk = "CUSTOMER#ann", sk = "ORDER#000001"
    ///   update: SET total = 25
    ///   condition: attribute_exists(pk)"#
    /// );
    #[doc = example!(end)]
    /// ```
    pub fn explain(&self) -> String {
        explain::write(&self.spec)
    }
}

/// The canonical text of an entity's version, if it has one.
pub(super) fn version_of<E: Entity>(entity: &E) -> Option<Box<str>> {
    let mut text = String::new();
    entity.write_part(E::model().version?, &mut text).then(|| text.into())
}

impl<E: Entity> Put<E> {
    pub(super) fn put(entity: &E, mode: PutMode) -> Self {
        Self::new(EncodedEntity::of(entity).map(|(key, encoded)| WriteSpec {
            expected_version: if matches!(mode, PutMode::Replace(_)) { version_of(entity) } else { None },
            ..WriteSpec::by_parts(
                E::model(),
                key,
                &|field, out| entity.write_part(field, out),
                WriteKind::Put(mode, encoded),
            )
        }))
    }

    /// Returns the entity as it was stored, with its new version and times. This takes no further request.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let ink = Product { id: "ink".into(), stock: 2, shelf: None, version: 0 };
    /// assert_eq!(ink.create().returning_new().send(&products).await?.version, 1);
    #[doc = example!(end)]
    /// ```
    pub fn returning_new(self) -> Put<E, E> {
        self.returning_entity(ReturnValues::New)
    }

    /// Returns the entity that was overwritten, if there was one.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(order(1).upsert().returning_old().send(&orders).await?, None);
    ///
    /// let larger = Order { total: 99, ..order(1) };
    /// assert_eq!(larger.upsert().returning_old().send(&orders).await?, Some(order(1)));
    #[doc = example!(end)]
    /// ```
    pub fn returning_old(self) -> Put<E, Option<E>> {
        self.returning_old_if_any()
    }
}

impl<E: Entity, R> Put<E, R> {
    /// Makes a `replace` remove the attributes that the design does not know, by sending it as a put. `create` and
    /// `upsert` always do.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let pen = Product::get("pen").consistent().send(&products).await?.unwrap();
    /// assert!(pen.replace().explain().starts_with("UpdateItem"));
    /// assert!(pen.replace().discard_unknown().explain().starts_with("PutItem"));
    #[doc = example!(end)]
    /// ```
    pub fn discard_unknown(self) -> Self {
        self.changed(|spec| {
            if let WriteKind::Put(mode @ PutMode::Replace(_), _) = &mut spec.kind {
                *mode = PutMode::Overwrite;
            }
            Ok(())
        })
    }
}

impl<E: Entity> Delete<E> {
    #[doc(hidden)]
    pub fn delete(arguments: KeyArguments<'_>) -> Self {
        Self::by_key(arguments, WriteKind::Delete)
    }

    /// Returns the entity that was removed, if there was one.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// order(1).create().send(&orders).await?;
    /// assert_eq!(Order::delete("ann", 1).returning_old().send(&orders).await?, Some(order(1)));
    /// assert_eq!(Order::delete("ann", 1).returning_old().send(&orders).await?, None);
    #[doc = example!(end)]
    /// ```
    pub fn returning_old(self) -> Delete<E, Option<E>> {
        self.returning_old_if_any()
    }
}

impl<E: Entity> Check<E> {
    #[doc(hidden)]
    pub fn check(arguments: KeyArguments<'_>) -> Self {
        Self::by_key(arguments, WriteKind::Check)
    }
}

/// A write that returns nothing, and so can go into a batch or a transaction.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go into a batch or a transaction of writes",
    note = "they take `create`, `replace`, `upsert`, `update`, `delete` and `check`, without `returning_new` or `returning_old`"
)]
pub trait WriteRequest {
    /// The table that is written.
    type Table: TableModel;

    /// Erases the types of the entity and of the verb, so that one `Vec` can hold writes of any kind.
    ///
    /// ```
    #[doc = example!(shop)]
    ///
    /// let writes: Vec<dynamo_entity::AnyWrite<Shop>> = vec![
    ///     Customer::update("ann").set(|c| c.name, "Anne").into_any(),
    ///     Order::delete("ann", 1).into_any(),
    /// ];
    /// Transaction::new().with_all(writes).send(&shop).await?;
    /// assert_eq!(Order::query("ann").consistent().count(&shop).await?, 2);
    #[doc = example!(end)]
    /// ```
    fn into_any(self) -> AnyWrite<Self::Table>;
}

#[diagnostic::do_not_recommend]
impl<E: Entity, V> WriteRequest for Write<E, V> {
    type Table = E::Table;

    fn into_any(self) -> AnyWrite<E::Table> {
        AnyWrite::new(self.spec)
    }
}

/// Any write to the table `T`. [`WriteRequest::into_any`] makes one.
#[derive_where(Clone)]
#[must_use = "a request does nothing until it is sent"]
pub struct AnyWrite<T> {
    pub(crate) spec: Result<WriteSpec>,
    table: PhantomData<fn() -> T>,
}

impl<T> AnyWrite<T> {
    pub(crate) fn new(spec: Result<WriteSpec>) -> Self {
        Self { spec, table: PhantomData }
    }

    /// Describes the request without sending it.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(
    ///     Order::delete("ann", 1).into_any().explain(),
    ///     r#"DeleteItem Order
    ///   key: pk = "CUSTOMER#ann", sk = "ORDER#000001""#
    /// );
    #[doc = example!(end)]
    /// ```
    pub fn explain(&self) -> String {
        explain::write(&self.spec)
    }
}

#[diagnostic::do_not_recommend]
impl<T: TableModel> WriteRequest for AnyWrite<T> {
    type Table = T;

    fn into_any(self) -> Self {
        self
    }
}

debug_as_explained!(AnyWrite<T>);

debug_as_explained!(Write<E, V, R>);
