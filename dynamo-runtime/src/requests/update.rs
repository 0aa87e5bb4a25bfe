//! The typed actions of an update.

use std::borrow::Borrow;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::write::{Write, verb, version_of};
use crate::expressions::{Action, ActionKind, Bounds, Expr, Function, IntegerRange};
use crate::keys::{KeyArguments, PartTexts, PrimaryKey};
use crate::mapping::{EncodedEntity, Entity, FieldCodec, Location, StoredEntity, StoredForm};
use crate::paths::operators::{List, Numeric, Set};
use crate::paths::roles::{InChunk, Removable, Testable, Writable, Writing};
use crate::paths::{Arg, DynamoDocument, Path, ResolvedPath, every_spelling, other_spellings, with_paths};
use crate::plan::write::{Difference, FieldChange, Resolution, StartingEntity, UpdateSpec, WriteKind};
use crate::plan::{ReturnValues, WriteSpec};
use crate::value::{Value, number};
use crate::{Error, Result};

/// A change to some fields of a stored entity. It creates an entity only with [`or_create`](Self::or_create).
///
/// Index keys and unique values follow the change. That takes one request where the update gives every value that they
/// are made of. Otherwise it takes a consistent read, and then a write on condition that what was read is unchanged.
///
/// ```
#[doc = example!(start)]
///
/// order(1).create().send(&orders).await?;
/// let raise = Order::update("ann", 1).add(|o| o.total, 5).when(|o| o.total.lt(100));
/// assert_eq!(raise.returning_new().send(&orders).await?.total, 15);
#[doc = example!(end)]
/// ```
pub type Update<E, R = ()> = Write<E, verb::Update, R>;

/// The type of an argument that holds any number of values.
macro_rules! each_of {
($type:ty) => { impl IntoIterator<Item: Arg<$type>> };
}

/// The type of a closure that names a path of `E`, such as `|o| o.total`.
macro_rules! path {
    ($type:ty, $role:ty, $context:ty) => {
        impl for<'a> FnOnce(&'a E::Paths<'a, Writing>) -> Path<'a, $type, $role, $context>
    };
}

impl<E: Entity> Update<E> {
    #[doc(hidden)]
    pub fn update(arguments: KeyArguments<'_>) -> Self {
        let update = UpdateSpec { key_parts: PartTexts(arguments.to_vec()), ..UpdateSpec::default() };
        Self::by_key(arguments, WriteKind::Update(update))
    }

    /// The update that turns one state of an entity into another.
    pub(super) fn between(old: &E, new: &E) -> Self {
        let spec = || {
            let model = E::model();
            let key = model.head_key(&|field, out| old.write_part(field, out))?;
            let parts = &|field, out: &mut String| new.write_part(field, out);
            check_same_key::<E>(&model.head_key(parts)?, &key)?;
            let update = UpdateSpec {
                key_parts: PartTexts::collect(model.design.primary.slots().map(|slot| slot.field), parts),
                difference: Some(Arc::new(Difference::between(old, new)?)),
                ..UpdateSpec::default()
            };
            Ok(WriteSpec {
                expected_version: version_of(old),
                ..WriteSpec::by_parts(model, key, parts, WriteKind::Update(update))
            })
        };
        Self::new(spec())
    }

    /// Returns the entity as the update left it.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let pen = Product::update("pen").set(|p| p.stock, 8).returning_new().send(&products).await?;
    /// assert_eq!((pen.stock, pen.version), (8, 2));
    #[doc = example!(end)]
    /// ```
    pub fn returning_new(self) -> Update<E, E> {
        self.returning_entity(ReturnValues::New)
    }

    /// Returns the entity as the update found it, or the one that `or_create` started from.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let pen = Product::update("pen").set(|p| p.stock, 8).returning_old().send(&products).await?;
    /// assert_eq!((pen.stock, pen.version), (5, 1));
    #[doc = example!(end)]
    /// ```
    pub fn returning_old(self) -> Update<E, E> {
        self.returning_entity(ReturnValues::Old)
    }
}

impl<E: Entity + DynamoDocument, R> Update<E, R> {
    /// Sets a field, a value inside one, or a whole chunk.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let restock = Product::update("pen").set(|p| p.stock, 20).set(|p| p.shelf, "A1");
    /// let pen = restock.returning_new().send(&products).await?;
    /// assert_eq!((pen.stock, pen.shelf.as_deref()), (20, Some("A1")));
    #[doc = example!(end)]
    /// ```
    pub fn set<T: 'static, K: Writable, C>(self, path: path!(T, K, C), value: impl Arg<T>) -> Self {
        self.with_action(path, |at, path| {
            Ok(Some(ActionKind::assign(value.lend(|value| at.encode(path.codec, value))?)))
        })
    }

    /// Sets a value only if it is missing or `None`.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let shelve = |shelf: &str| Product::update("pen").set_if_absent(|p| p.shelf, shelf).returning_new();
    /// assert_eq!(shelve("A1").send(&products).await?.shelf.unwrap(), "A1");
    /// assert_eq!(shelve("B2").send(&products).await?.shelf.unwrap(), "A1");
    #[doc = example!(end)]
    /// ```
    pub fn set_if_absent<T: 'static, K: Writable, C>(self, path: path!(T, K, C), value: impl Arg<T>) -> Self {
        self.with_action(path, |at, path| {
            Ok(value.lend(|value| at.encode(path.codec, value))?.map(ActionKind::SetIfAbsent))
        })
    }

    /// Sets a value to what another field of the same item holds before the update.
    ///
    /// ```
    #[doc = example!(runtime)]
    /// #[derive(DynamoEntity, Serialize, Deserialize)]
    /// #[dynamo(pk = "OFFER#<id>", sk = "OFFER")]
    /// struct Offer { id: u32, price: u32, last_price: u32 }
    /// # let offers = dynamo_entity::testing::table::<Offer>().await?;
    ///
    /// Offer { id: 1, price: 30, last_price: 0 }.create().send(&offers).await?;
    /// let reduce = Offer::update(1).set(|o| o.price, 25).copy(|o| o.last_price, |o| o.price);
    /// let offer = reduce.returning_new().send(&offers).await?;
    /// assert_eq!((offer.price, offer.last_price), (25, 30));
    #[doc = example!(end)]
    /// ```
    pub fn copy<T: 'static, K: Writable, C, L, D: Testable>(self, path: path!(T, K, C), from: path!(T, L, D)) -> Self {
        self.with_change(path, |at, _| {
            let (from, source) = with_paths::<E, _, _>(|paths| {
                let from = from(paths);
                Ok::<_, Error>((from.resolve()?, from.reader()?))
            })?;
            let is_plain_attribute = matches!(at.form.location(), Location::Attribute | Location::Chunk(_));
            if from.path.segments.is_empty() || !is_plain_attribute || !at.is_stored_like(&from) {
                let (to, from) = (&at.path, from.path);
                bail!(InvalidRequest, "`{to}` and `{from}` are in different items, or may differ in form: use `set`");
            }
            Ok(Some(FieldChange { source: Some(Box::new(source)), ..at.change(ActionKind::CopyFrom(from.path)) }))
        })
    }

    /// Removes an optional field, an element of a list or an entry of a map.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let trim = Recipe::update("bread").remove(|r| r.steps.at(0)).remove(|r| r.grams.key("flour"));
    /// let bread = trim.returning_new().send(&recipes).await?;
    /// assert_eq!(bread.steps, ["bake"]);
    /// assert!(bread.grams.is_empty());
    #[doc = example!(end)]
    /// ```
    pub fn remove<T: 'static, K: Writable + Removable<T>, C>(self, path: path!(T, K, C)) -> Self {
        self.with_action(path, |at, _| Ok(Some(ActionKind::assign(at.form.removed_value()))))
    }

    /// Adds to a number. A missing number counts as its serde default, or else as zero.
    ///
    /// A sum outside the type's range fails as [`OutOfRange`](crate::ErrorKind::OutOfRange). A float is
    /// read first and added by the client, since DynamoDB's decimal sums have more digits than a float holds.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let pen = Product::update("pen").add(|p| p.stock, 3).returning_new().send(&products).await?;
    /// assert_eq!(pen.stock, 8);
    #[doc = example!(end)]
    /// ```
    pub fn add<T: Numeric + 'static, K: Writable, C>(self, path: path!(T, K, C), amount: impl Arg<T::Amount>) -> Self {
        self.with_change(path, |at, _| addition::<T>(at, &amount.lend(T::amount), 1).map(Some))
    }

    /// Subtracts from a number, as [`add`](Self::add) adds.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let sell = Product::update("pen").subtract(|p| p.stock, 3).returning_new();
    /// assert_eq!(sell.clone().send(&products).await?.stock, 2);
    ///
    /// // A `u32` cannot go below zero.
    /// assert_eq!(sell.send(&products).await.unwrap_err().kind(), ErrorKind::OutOfRange);
    #[doc = example!(end)]
    /// ```
    pub fn subtract<T: Numeric + 'static, K: Writable, C>(
        self,
        path: path!(T, K, C),
        amount: impl Arg<T::Amount>,
    ) -> Self {
        self.with_change(path, |at, _| addition::<T>(at, &amount.lend(T::amount), -1).map(Some))
    }

    /// Adds elements at the end of a list.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let finish = Recipe::update("bread").append(|r| r.steps, ["cool", "slice"]);
    /// assert_eq!(finish.returning_new().send(&recipes).await?.steps, ["mix", "bake", "cool", "slice"]);
    #[doc = example!(end)]
    /// ```
    pub fn append<T: List + 'static, K: Writable, C>(
        self,
        path: path!(T, K, C),
        elements: each_of!(T::Element),
    ) -> Self {
        self.with_action(path, |at, _| Ok(encode_all(at, elements)?.map(Value::List).map(ActionKind::Append)))
    }

    /// Adds elements at the start of a list.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let prepare = Recipe::update("bread").prepend(|r| r.steps, ["weigh"]);
    /// assert_eq!(prepare.returning_new().send(&recipes).await?.steps, ["weigh", "mix", "bake"]);
    #[doc = example!(end)]
    /// ```
    pub fn prepend<T: List + 'static, K: Writable, C>(
        self,
        path: path!(T, K, C),
        elements: each_of!(T::Element),
    ) -> Self {
        self.with_action(path, |at, _| Ok(encode_all(at, elements)?.map(Value::List).map(ActionKind::Prepend)))
    }

    /// Adds members to a set.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let tag = Recipe::update("bread").add_members(|r| r.tags, ["easy", "vegan"]);
    /// let bread = tag.returning_new().send(&recipes).await?;
    /// assert_eq!(Vec::from_iter(bread.tags), ["easy", "vegan"]);
    #[doc = example!(end)]
    /// ```
    pub fn add_members<T: Set + 'static, K: Writable, C>(
        self,
        path: path!(T, K, C),
        members: each_of!(T::Member),
    ) -> Self {
        self.with_action(path, |at, _| {
            Ok(encode_all(at, members)?.map(|members| ActionKind::AddMembers(at.form.set_of(members))))
        })
    }

    /// Removes members from a set.
    ///
    /// ```
    #[doc = example!(recipes)]
    ///
    /// let untag = Recipe::update("bread").remove_members(|r| r.tags, ["easy", "quick"]);
    /// assert!(untag.returning_new().send(&recipes).await?.tags.is_empty());
    #[doc = example!(end)]
    /// ```
    pub fn remove_members<T: Set<Member: 'static> + 'static, K: Writable, C>(
        self,
        path: path!(T, K, C),
        members: each_of!(T::Member),
    ) -> Self {
        self.with_change(path, |at, path| {
            let Some(members) = encode_all(at, members)? else { return Ok(None) };
            let removal = |members| at.change(ActionKind::RemoveMembers(at.form.set_of(members)));
            if let Some(spellings) = every_spelling::<T::Member>(&path.reader()?, &members) {
                return Ok(Some(removal(spellings)));
            }
            // A member that is not there as it is written may be there in another spelling.
            let is_there = |member: &Value| Expr::Call(Function::Contains, at.path.clone(), member.clone());
            let are_there = members.iter().map(is_there).fold(Expr::TRUE, Expr::and);
            let precondition = Bounds::new(are_there, Expr::TRUE).within_limits().sufficient;
            // It may also be there in two spellings, so the likely ones go with it.
            let texts =
                members.iter().filter_map(|member| if let Value::Text(text) = member { Some(text) } else { None });
            let others: Vec<_> = texts.flat_map(|text| other_spellings::<T::Member>(text)).map(Value::Text).collect();
            Ok(Some(FieldChange { precondition, ..removal([members, others].concat()) }))
        })
    }

    /// Takes a chunk for this entity's own, where reading the entity fails because its head has no stamp for the chunk.
    ///
    /// Code that lacks a chunk leaves it behind when it deletes or overwrites an entity. Only you can tell whether the
    /// entity that is there now is still the chunk's. A chunk that is not in doubt is left as it is.
    ///
    /// ```
    #[doc = example!(foreign)]
    ///
    /// Video::update("v1").adopt_chunk(|v| v.views).send(&videos).await?;
    /// assert_eq!(Video::get("v1").send(&videos).await?.unwrap().views, Some(7));
    #[doc = example!(end)]
    /// ```
    pub fn adopt_chunk<T, K, C>(self, chunk: path!(T, K, InChunk<C>)) -> Self {
        self.with_foreign_chunk(chunk, Resolution::Adopt)
    }

    /// Deletes a chunk for which the head has no stamp, as one that an earlier entity left behind. See
    /// [`adopt_chunk`](Self::adopt_chunk). If the entity requires the chunk, [`set`](Self::set) it in the same update.
    ///
    /// ```
    #[doc = example!(foreign)]
    ///
    /// Video::update("v1").discard_chunk(|v| v.views).send(&videos).await?;
    /// assert_eq!(Video::get("v1").send(&videos).await?.unwrap().views, None);
    #[doc = example!(end)]
    /// ```
    pub fn discard_chunk<T, K, C>(self, chunk: path!(T, K, InChunk<C>)) -> Self {
        self.with_foreign_chunk(chunk, Resolution::Discard)
    }

    /// Starts from this entity if none is stored. `when` then tests this entity, and the update is applied to it.
    ///
    /// ```
    #[doc = example!(products)]
    ///
    /// let none_yet = Product { id: "ink".into(), stock: 0, shelf: None, version: 0 };
    /// let deliver = Product::update("ink").add(|p| p.stock, 10).or_create(none_yet).returning_new();
    /// assert_eq!(deliver.clone().send(&products).await?.stock, 10);
    /// assert_eq!(deliver.send(&products).await?.stock, 20);
    #[doc = example!(end)]
    /// ```
    pub fn or_create(self, entity: impl Borrow<E>) -> Self {
        self.changed_update(|key, update| {
            let (own_key, encoded) = EncodedEntity::of(entity.borrow())?;
            check_same_key::<E>(&own_key, key)?;
            let encode_again = |stored: StoredEntity<'_>| Ok(EncodedEntity::of(&stored.decode::<E>()?)?.1);
            update.or_create = Some(Box::new(StartingEntity { encoded, encode_again }));
            Ok(())
        })
    }

    /// Adds the action that `action_at` makes for a path. That function gives `None` where there is nothing to do.
    fn with_action<T: 'static, K, C>(
        self,
        path: path!(T, K, C),
        action_at: impl FnOnce(&ResolvedPath, Path<'_, T, K, C>) -> Result<Option<ActionKind>>,
    ) -> Self {
        self.with_change(path, |at, path| Ok(action_at(at, path)?.map(|kind| at.change(kind))))
    }

    fn with_change<T: 'static, K, C>(
        self,
        path: path!(T, K, C),
        change_at: impl FnOnce(&ResolvedPath, Path<'_, T, K, C>) -> Result<Option<FieldChange>>,
    ) -> Self {
        self.changed_update(|_, update| {
            with_paths::<E, _, _>(|paths| {
                let path = path(paths);
                let at = path.resolve()?;
                let Some(change) = change_at(&at, path)? else { return Ok(()) };
                let reader = path.reader()?;
                let is_converted = reader.is_inside_conversion();
                let change = FieldChange { reader: Some(reader), ..change };
                if is_converted || change.may_not_survive_buffering() {
                    update.check = Some(|entity| entity.decode::<E>().map(drop));
                }
                update.changes.push(change);
                Ok(())
            })
        })
    }

    fn with_foreign_chunk<T, K, C>(self, path: path!(T, K, InChunk<C>), resolution: Resolution) -> Self {
        self.changed_update(|_, update| {
            let at = with_paths::<E, _, _>(|paths| path(paths).resolve())?;
            let (Location::Chunk(chunk), Some(_)) = (at.form.location(), at.form.entity_field()) else {
                bail!(InvalidRequest, "`{}` is not a whole chunk of {}", at.path, E::DESIGN.name);
            };
            update.foreign_chunks.push((chunk, resolution));
            Ok(())
        })
    }

    fn changed_update(self, change: impl FnOnce(&PrimaryKey, &mut UpdateSpec) -> Result<()>) -> Self {
        self.changed(
            |spec| if let WriteKind::Update(update) = &mut spec.kind { change(&spec.key, update) } else { Ok(()) },
        )
    }
}

fn check_same_key<E: Entity>(own: &PrimaryKey, requested: &PrimaryKey) -> Result<()> {
    if own != requested {
        bail!(InvalidKey, "the {} has the key {own}, and the request is for {requested}", E::DESIGN.name);
    }
    Ok(())
}

/// The action that adds an amount, given as canonical text, times `sign`.
fn addition<T: Numeric>(at: &ResolvedPath, amount: &str, sign: i8) -> Result<FieldChange> {
    if !at.form.supports_add() {
        bail!(InvalidRequest, "`{}` has a stored form of its own, so DynamoDB cannot add to it", at.path);
    }
    let action = number::check(amount).ok().and_then(|()| match T::RANGE {
        Some((least, greatest)) => Some(ActionKind::AddInteger {
            amount: amount.parse::<i128>().ok()?.checked_mul(sign.into())?,
            range: IntegerRange { least, greatest, has_zero: T::has_zero() },
        }),
        None => Some(ActionKind::AddFloat {
            amount: amount.parse::<f64>().ok()? * f64::from(sign),
            is_f32: size_of::<T::Amount>() == size_of::<f32>(),
        }),
    });
    let action = action.ok_or_else(|| error!(InvalidValue, "DynamoDB cannot add {amount:.48} to `{}`", at.path))?;
    // Only the type itself knows which numbers its conversion accepts.
    Ok(FieldChange { precondition: Expr::Constant(!T::IS_CONVERTED), ..at.change(action) })
}

/// Encodes the elements for a list or the members for a set. The result is `None` where there are none.
fn encode_all<T: Serialize + DeserializeOwned>(at: &ResolvedPath, elements: each_of!(T)) -> Result<Option<Vec<Value>>> {
    if !at.form.shows_members() {
        bail!(InvalidRequest, "`{}` is not stored as a list or a set: use `set`", at.path);
    }
    let encode = |element: &T| FieldCodec::SERDE.write_checked(StoredForm::undeclared(at.form.model), element);
    let elements = elements
        .into_iter()
        .map(|element| Ok(element.lend(encode).map_err(|error| at.unstorable(error))?.unwrap_or(Value::Null)));
    let elements = elements.collect::<Result<Vec<_>>>()?;
    elements.iter().try_for_each(|element| at.check_nesting(1 + element.levels()))?;
    Ok(Some(elements).filter(|elements| !elements.is_empty()))
}

impl ResolvedPath {
    fn change(&self, kind: ActionKind) -> FieldChange {
        FieldChange::new(Action { path: self.path.clone(), kind }, self.form, Some(self.root_field))
    }
}
