//! Typed paths into an entity.
//!
//! A closure such as `|o| o.lines.at(0).quantity` is given a struct of `Copy` paths. Each hop but the last is
//! kept in an arena while the closure runs. That lets `Deref` hand out the fields of a path that is known only at
//! run time, such as those of `at(0)`.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use bumpalo::Bump;
use derive_where::derive_where;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::map_keys::other_spellings;
use super::operators::{List, Map};
use super::roles::{Element, OrdinaryField, Writing};
use super::{Arg, PathReader, ResolvedPath};
use crate::Result;
use crate::design::Field;
use crate::mapping::{AnyCodec, Entity, EntityCodec, EntityModel, FieldCodec, StoredEntity};
use crate::value::inspect::map_key;

/// A struct whose fields conditions and updates can name. Derive it for a nested struct or a chunk.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a document, so its fields are not known",
    note = "add `#[derive(DynamoDocument)]` to the struct; a chunk of any other type is written `chunk(\"…\", value)`"
)]
pub trait DynamoDocument {
    /// A struct with a [`Path`] for each field.
    type Paths<'a, C: 'static>: 'a;

    #[doc(hidden)]
    const FIELDS: &'static [Field];

    /// Whether it is read through `serde(from)` or `serde(try_from)`, and so its fields need not be what is stored.
    #[doc(hidden)]
    const IS_CONVERTED: bool = false;

    #[doc(hidden)]
    fn paths<'a, C: 'static>(at: &'a PathNode<'a>) -> Self::Paths<'a, C>;
}

macro_rules! transparent {
    ($($wrapper:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: DynamoDocument> DynamoDocument for $wrapper<T> {
            type Paths<'a, C: 'static> = T::Paths<'a, C>;
            const FIELDS: &'static [Field] = T::FIELDS;
            const IS_CONVERTED: bool = T::IS_CONVERTED;

            fn paths<'a, C: 'static>(at: &'a PathNode<'a>) -> Self::Paths<'a, C> {
                T::paths(at)
            }
        }
    )*};
}
transparent!(Option, Box);

/// The entity itself, or a value inside it that longer paths continue from.
#[derive_where(Debug)]
#[derive(Clone, Copy)]
pub struct PathNode<'a> {
    arena: &'a Bump,
    pub(super) model: &'static EntityModel,
    /// The entity's codec, if the entity is read through a conversion.
    entity_conversion: Option<EntityCodec>,
    /// Whether the value here is a document that is read through a conversion.
    pub(super) is_converted: bool,
    /// The node before this one, the hop from it, and the codec of the value here. The entity itself has none.
    #[derive_where(skip)]
    pub(super) origin: Option<(&'a PathNode<'a>, PathHop<'a>, &'a dyn AnyCodec)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PathHop<'a> {
    Field(usize, &'static Field),
    Index(usize),
    /// The key of a map's entry. It is `None` for a key that cannot be stored as a name. The function gives
    /// the key's other spellings.
    Key(Option<&'a str>, fn(&str) -> Vec<String>),
}

impl<'a> PathNode<'a> {
    /// The path of the field at a position.
    #[inline]
    pub fn field<T, R, C>(&'a self, fields: &'static [Field], at: usize, codec: FieldCodec<T>) -> Path<'a, T, R, C> {
        Path { parent: self, hop: PathHop::Field(at, &fields[at]), codec, marker: PhantomData }
    }
}

/// A field, or a value inside one, of type `T`. Its methods make [`Condition`](crate::Condition)s.
///
/// Where `T` is a [`DynamoDocument`], or an `Option` or a `Box` of one, the path has its fields:
/// `c.address.city`.
///
/// `R` is the path's role, which says what an update may do to it, and `C` is its context, which says whether a
/// condition may test it. Both are in [`bounds`](crate::bounds).
///
/// The derive names the struct of an entity's paths after the entity, so a function can take it. One such function
/// serves both filters and the conditions of writes.
///
/// ```
#[doc = example!(orders)]
///
/// use dynamo_entity::{Condition, bounds::Testable};
///
/// fn is_large<C: Testable>(order: &OrderDynamoPaths<'_, C>) -> Condition {
///     order.total.gt(100)
/// }
/// Order::delete("ann", 3).when(|o| is_large(o)).send(&orders).await?;
/// assert_eq!(numbers(Order::query("ann").consistent().filter(|o| is_large(o)).all(&orders).await?), [2]);
#[doc = example!(end)]
/// ```
#[derive_where(Clone, Copy)]
pub struct Path<'a, T, R = OrdinaryField, C = Writing> {
    parent: &'a PathNode<'a>,
    hop: PathHop<'a>,
    pub(crate) codec: FieldCodec<T>,
    marker: PhantomData<fn() -> (R, C)>,
}

impl<'a, T: 'static, R, C> Path<'a, T, R, C> {
    /// The path of a list's element at this position, counted from zero.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let change = Recipe::update("bread").set(|r| r.steps.at(1), "steam").when(|r| r.steps.at(1).eq("bake"));
    /// assert_eq!(change.returning_new().send(&recipes).await?.steps, ["mix", "steam"]);
    #[doc = example!(end)]
    /// ```
    pub fn at<V: Serialize + DeserializeOwned>(self, position: usize) -> Path<'a, V, Element, C>
    where
        T: List<Element = V>,
    {
        Path { parent: self.node(false), hop: PathHop::Index(position), codec: FieldCodec::SERDE, marker: PhantomData }
    }

    /// The path of a map's entry under this key. The key is taken as one name, even if it has dots or brackets in it.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let change = Recipe::update("bread").add(|r| r.grams.key("flour"), 50).set(|r| r.grams.key("salt"), 9);
    /// let bread = change.returning_new().send(&recipes).await?;
    /// assert_eq!((bread.grams["flour"], bread.grams["salt"]), (550, 9));
    #[doc = example!(end)]
    /// ```
    pub fn key<V: Serialize + DeserializeOwned>(self, key: impl Arg<T::Key>) -> Path<'a, V, Element, C>
    where
        T: Map<Value = V>,
    {
        let name = key.lend(map_key).ok().map(|name| &*self.parent.arena.alloc_str(&name));
        let hop = PathHop::Key(name, other_spellings::<T::Key>);
        Path { parent: self.node(false), hop, codec: FieldCodec::SERDE, marker: PhantomData }
    }

    /// Reads this field of a projected entity.
    #[doc(hidden)]
    #[inline]
    pub fn read(self, stored: StoredEntity<'_>) -> Result<T> {
        match self.hop {
            PathHop::Field(position, _) => stored.decode_field(position, self.codec),
            PathHop::Index(_) | PathHop::Key(..) => Err(error!(InvalidRequest, "only a whole field can be read")),
        }
    }

    fn node(&self, is_converted: bool) -> &'a PathNode<'a> {
        let arena = self.parent.arena;
        arena.alloc(PathNode {
            origin: Some((self.parent, self.hop, arena.alloc(self.codec))),
            is_converted,
            ..*self.parent
        })
    }

    pub(crate) fn reader(&self) -> Result<PathReader> {
        let outer = ResolvedPath::levels_to(self.parent)?;
        Ok(PathReader::new(self.resolve()?, Arc::new(self.codec), outer, self.parent.entity_conversion))
    }
}

impl<T, R, C> Path<'_, T, R, C> {
    pub(crate) fn resolve(&self) -> Result<ResolvedPath> {
        ResolvedPath::new(self.parent, self.hop)
    }
}

impl<'a, T: DynamoDocument + 'static, R, C: 'static> Deref for Path<'a, T, R, C> {
    type Target = T::Paths<'a, C>;

    fn deref(&self) -> &Self::Target {
        self.parent.arena.alloc(T::paths(self.node(T::IS_CONVERTED)))
    }
}

impl<T, R, C> fmt::Debug for Path<'_, T, R, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Path").field(&self.resolve().map(|resolved| resolved.path.to_string())).finish()
    }
}

/// Calls a closure with the paths of an entity.
#[inline]
pub fn with_paths<E: Entity + DynamoDocument, C: 'static, T>(user: impl for<'a> FnOnce(&'a E::Paths<'a, C>) -> T) -> T {
    let arena = Bump::new();
    let entity_conversion = E::IS_CONVERTED.then(EntityCodec::of::<E>);
    let root = PathNode { arena: &arena, model: E::model(), entity_conversion, is_converted: false, origin: None };
    let paths = std::mem::ManuallyDrop::new(E::paths(&root));
    user(&paths)
}
