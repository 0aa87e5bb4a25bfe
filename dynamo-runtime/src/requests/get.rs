//! A read of one entity.

use std::marker::PhantomData;

use derive_where::derive_where;

use super::{DynamoProjection, Readable};
use crate::Result;
use crate::design::ItemKind;
use crate::keys::{KeyArguments, KeySplit, PrimaryKey, argument_source};
use crate::mapping::{Entity, SameTable, StoredEntity};
use crate::plan::{GetSpec, Projection, explain};

/// Decodes the answer to a get. The result is `None` for an optional chunk that is missing.
pub(crate) type DecodeGet<T> = fn(StoredEntity<'_>) -> Result<Option<T>>;

/// A read of one entity from the table `Of`, or of a projection or a chunk of that entity.
///
/// An entity's `get` makes one. So do its `get_<chunk>` functions, and the accessor of each `unique` value.
///
/// ```
#[doc = example!(start)]
///
/// order(1).create().send(&orders).await?;
/// assert_eq!(Order::get("ann", 1).send(&orders).await?, Some(order(1)));
/// assert_eq!(Order::get("ann", 2).send(&orders).await?, None);
#[doc = example!(end)]
/// ```
#[derive_where(Clone)]
#[must_use = "a request does nothing until it is sent"]
pub struct Get<T, Of = <T as Entity>::Table> {
    pub(crate) spec: Result<GetSpec>,
    pub(crate) decode: DecodeGet<T>,
    table: PhantomData<fn() -> Of>,
}

impl<T, Of> Get<T, Of> {
    fn new<E: Entity>(item: ItemKind, key: Result<PrimaryKey>, decode: DecodeGet<T>) -> Self {
        let projection = Projection::whole(E::model());
        let consistent = matches!(item, ItemKind::Marker(_));
        Self {
            spec: key.map(|key| GetSpec { projection, item, key, split: KeySplit::default(), consistent }),
            decode,
            table: PhantomData,
        }
    }

    #[doc(hidden)]
    pub fn chunk<E: Entity>(chunk: usize, arguments: KeyArguments<'_>, decode: DecodeGet<T>) -> Self {
        let spec = Get::<E>::by_key(arguments).spec.and_then(|head| head.of_chunk(chunk));
        Self { spec, decode, table: PhantomData }
    }

    /// Makes the read strongly consistent, so that it sees every write that has finished. This doubles its cost.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// order(1).create().send(&orders).await?;
    /// assert_eq!(Order::get("ann", 1).consistent().send(&orders).await?, Some(order(1)));
    #[doc = example!(end)]
    /// ```
    pub fn consistent(self) -> Self {
        Self { spec: self.spec.map(|spec| GetSpec { consistent: true, ..spec }), ..self }
    }

    /// Describes the request without sending it.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// assert_eq!(
    ///     Order::get("ann", 1).explain(),
    ///     r#"GetItem Order
    ///   key: pk = "CUSTOMER#ann", sk = "ORDER#000001""#
    /// );
    #[doc = example!(end)]
    /// ```
    pub fn explain(&self) -> String {
        explain::get(&self.spec)
    }
}

impl<E: Entity, Of> Get<E, Of> {
    #[doc(hidden)]
    pub fn by_key(arguments: KeyArguments<'_>) -> Self {
        let parts = &argument_source(arguments);
        let mut get = Self::of_head(E::model().head_key(parts));
        if let Ok(spec) = &mut get.spec {
            spec.split = spec.key.borrowed().split_by(E::DESIGN, parts);
        }
        get
    }

    pub(crate) fn of_head(key: Result<PrimaryKey>) -> Self {
        Self::new::<E>(ItemKind::Head, key, |stored| stored.decode().map(Some))
    }

    #[doc(hidden)]
    pub fn by_unique(unique: usize, arguments: KeyArguments<'_>) -> Self {
        let key =
            PrimaryKey::render(E::DESIGN, ItemKind::Marker(unique), &argument_source(arguments)).and_then(|key| {
                key.ok_or_else(|| error!(InvalidKey, "`None` is not a unique value of {}", E::DESIGN.name))
            });
        Self::new::<E>(ItemKind::Marker(unique), key, |stored| stored.decode().map(Some))
    }

    /// Returns the projection `P`, and fetches only the attributes and chunks that it names.
    ///
    /// ```
    #[doc = example!(videos)]
    ///
    /// #[derive(DynamoProjection)]
    /// #[dynamo(of = Video)]
    /// struct Title { title: String }
    ///
    /// video.create().send(&videos).await?;
    /// let found = Video::get("v1").select::<Title>().send(&videos).await?;
    /// assert_eq!(found.unwrap().title, "Intro");
    #[doc = example!(end)]
    /// ```
    pub fn select<P: DynamoProjection<Of = E>>(self) -> Get<P, Of> {
        let spec = self.spec.map(|spec| GetSpec { projection: P::projection(), ..spec });
        Get { spec, decode: |stored| P::decode(stored).map(Some), table: PhantomData }
    }

    /// Returns the entity in its table's enum, so that one batch can read entities of several types.
    ///
    /// ```
    #[doc = example!(shop)]
    ///
    /// let gets = [Customer::get("ann").into_any(), Order::get("ann", 2).into_any()];
    /// let found = Batch::get(gets).send(&shop).await?;
    /// assert!(matches!(found[..], [Some(Shop::Customer(_)), Some(Shop::Order(_))]));
    #[doc = example!(end)]
    /// ```
    pub fn into_any(self) -> Get<Of, Of>
    where
        Of: Readable,
        E::Table: SameTable<Of>,
    {
        Get { spec: self.spec, decode: |stored| Of::decode(stored).map(Some), table: PhantomData }
    }

    /// A short name for [`into_any`](Self::into_any).
    ///
    /// ```
    #[doc = example!(shop)]
    ///
    /// let found = Order::get("ann", 2).any().send(&shop).await?;
    /// assert!(matches!(found, Some(Shop::Order(_))));
    #[doc = example!(end)]
    /// ```
    pub fn any(self) -> Get<Of, Of>
    where
        Of: Readable,
        E::Table: SameTable<Of>,
    {
        self.into_any()
    }
}

debug_as_explained!(Get<T, Of>);
