//! Typed paths into an entity.
//!
//! A closure such as `|o| o.lines.at(0).quantity` is given a struct of `Copy` paths. The steps before
//! the last live in an arena for as long as the closure runs, which is what lets `Deref` go on from a
//! path that was only known at run time.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use bumpalo::Bump;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::roles::{Attribute, Element, Writing};
use super::{Arg, List, Located, Map};
use crate::Result;
use crate::codec::{Codec, Entity, Found, Model, map_key};
use crate::design::Field;
use crate::error::error;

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

    #[doc(hidden)]
    fn paths<'a, C: 'static>(at: &'a Place<'a>) -> Self::Paths<'a, C>;
}

macro_rules! transparent {
    ($($wrapper:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: DynamoDocument> DynamoDocument for $wrapper<T> {
            type Paths<'a, C: 'static> = T::Paths<'a, C>;
            const FIELDS: &'static [Field] = T::FIELDS;

            fn paths<'a, C: 'static>(at: &'a Place<'a>) -> Self::Paths<'a, C> {
                T::paths(at)
            }
        }
    )*};
}
transparent!(Option, Box);

/// An entity, or a value in it that paths go on from.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    arena: &'a Bump,
    pub(super) model: &'static Model,
    pub(super) from: Option<(&'a Place<'a>, Hop<'a>)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Hop<'a> {
    Field(usize, &'static Field),
    Index(usize),
    /// `None` for a key that cannot be a name.
    Key(Option<&'a str>),
}

impl<'a> Place<'a> {
    /// The path of the field at a position.
    #[inline]
    pub fn field<T, R, C>(&'a self, fields: &'static [Field], position: usize, codec: Codec<T>) -> Path<'a, T, R, C> {
        Path { parent: self, hop: Hop::Field(position, &fields[position]), codec, marker: PhantomData }
    }
}

/// A field, or a value inside one, of type `T`. Its methods make [`Condition`](crate::Condition)s.
///
/// Where `T` is a [`DynamoDocument`], or an `Option` or a `Box` of one, the path has its fields:
/// `c.address.city`.
pub struct Path<'a, T, R = Attribute, C = Writing> {
    parent: &'a Place<'a>,
    hop: Hop<'a>,
    pub(crate) codec: Codec<T>,
    marker: PhantomData<fn() -> (R, C)>,
}

impl<'a, T, R, C> Path<'a, T, R, C> {
    /// The element of a list at a position.
    pub fn at<V: Serialize + DeserializeOwned>(self, position: usize) -> Path<'a, V, Element, C>
    where
        T: List<Element = V>,
    {
        Path { parent: self.place(), hop: Hop::Index(position), codec: Codec::SERDE, marker: PhantomData }
    }

    /// The entry of a map under a key. The key is one name, whatever characters it has.
    pub fn key<V: Serialize + DeserializeOwned>(self, key: impl Arg<T::Key>) -> Path<'a, V, Element, C>
    where
        T: Map<Value = V>,
    {
        let name = key.lend(map_key).ok().map(|name| &*self.parent.arena.alloc_str(&name));
        Path { parent: self.place(), hop: Hop::Key(name), codec: Codec::SERDE, marker: PhantomData }
    }

    /// Reads this field of a projected entity.
    #[doc(hidden)]
    #[inline]
    pub fn read(self, found: Found<'_>) -> Result<T> {
        match self.hop {
            Hop::Field(position, _) => found.field(position, self.codec),
            Hop::Index(_) | Hop::Key(_) => Err(error!(InvalidRequest, "only a whole field can be read")),
        }
    }

    fn place(&self) -> &'a Place<'a> {
        self.parent.arena.alloc(Place { from: Some((self.parent, self.hop)), ..*self.parent })
    }

    pub(crate) fn locate(&self) -> Result<Located> {
        Located::new(self.place())
    }
}

impl<'a, T: DynamoDocument, R, C: 'static> Deref for Path<'a, T, R, C> {
    type Target = T::Paths<'a, C>;

    fn deref(&self) -> &Self::Target {
        self.parent.arena.alloc(T::paths(self.place()))
    }
}

impl<T, R, C> Clone for Path<'_, T, R, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, R, C> Copy for Path<'_, T, R, C> {}

impl<T, R, C> fmt::Debug for Path<'_, T, R, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Path").field(&self.locate().map(|located| located.route.to_string())).finish()
    }
}

/// Calls a closure with the paths of an entity.
#[inline]
pub fn with_paths<E: Entity + DynamoDocument, C: 'static, T>(user: impl for<'a> FnOnce(&'a E::Paths<'a, C>) -> T) -> T {
    let arena = Bump::new();
    let root = Place { arena: &arena, model: E::model(), from: None };
    let paths = std::mem::ManuallyDrop::new(E::paths(&root));
    user(&paths)
}
