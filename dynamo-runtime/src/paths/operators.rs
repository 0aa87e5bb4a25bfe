//! The types that each operator takes. Each also takes an `Option` of those types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::design::KeyPartType;
use crate::keys::{KeyField, KeyPart, kind};
use crate::value::{CodecError, Value};

/// Whether a part of a template is marked `:plain`, as a type.
pub mod format {
    /// The part is marked `:plain`, so an integer in it is not padded.
    #[derive(Debug)]
    pub enum Plain {}

    /// The part is not marked `:plain`.
    #[derive(Debug)]
    pub enum Natural {}
}

/// A [`kind`] of key part whose keys sort by value when it is written in the [`format`](mod@format) `F`.
pub trait Sorts<F> {}

impl<F> Sorts<F> for kind::Text {}
impl<F> Sorts<F> for kind::Fixed {}
impl<F> Sorts<F> for kind::Float {}
impl<F> Sorts<F> for kind::Bytes {}
impl Sorts<format::Natural> for kind::Integer {}

/// A part of a sort key that takes a range.
#[diagnostic::on_unimplemented(
    message = "a range cannot select by this `{Self}`",
    label = "its keys do not sort by value, so a range would miss items",
    note = "an enum or a bool has `_eq` alone; an integer needs a width in its template, such as `<n:010>`, in place of `:plain`"
)]
pub trait Ranged<F> {}

#[diagnostic::do_not_recommend]
impl<T: KeyField<Part: KeyPart<Kind: Sorts<F>>>, F> Ranged<F> for T {}

/// A type that `lt`, `le`, `gt`, `ge` and `between` take.
///
/// ```
#[doc = example!(runtime)]
/// #[derive(KeyPart, Serialize, Deserialize)]
/// struct Cents(u64);
///
/// #[derive(DynamoEntity, Serialize, Deserialize)]
/// #[dynamo(pk = "OFFER#<id>", sk = "OFFER")]
/// struct Offer { id: u32, price: Cents }
/// # let offers = dynamo_entity::testing::table::<Offer>().await?;
///
/// Offer { id: 1, price: Cents(950) }.create().send(&offers).await?;
/// assert_eq!(Offer::scan().filter(|o| o.price.lt(Cents(1000))).count(&offers).await?, 1);
#[doc = example!(end)]
/// ```
#[diagnostic::on_unimplemented(
    message = "DynamoDB cannot compare `{Self}` in order",
    label = "its stored form does not sort by value, so the answer would be wrong",
    note = "numbers, text, bytes, times and newtypes of them with `#[derive(KeyPart)]` have an order; for an enum use `eq` or `is_in`"
)]
pub trait Ordered: KeyField {}

#[diagnostic::do_not_recommend]
impl<T: KeyField<Part: KeyPart<Kind: Sorts<format::Natural>>>> Ordered for T {}

/// A [`kind`] of key part that DynamoDB can add.
pub trait Adds<T> {
    /// Always `T`. For a kind that cannot be added the type stays unknown, so the amount causes no second error.
    type Amount: KeyPart;
}

impl<T: KeyPart> Adds<T> for kind::Integer {
    type Amount = T;
}

impl<T: KeyPart> Adds<T> for kind::Float {
    type Amount = T;
}

/// A type that `add` and `subtract` take.
///
/// ```
#[doc = example!(runtime)]
/// #[derive(KeyPart, Serialize, Deserialize)]
/// struct Cents(u64);
///
/// #[derive(DynamoEntity, Serialize, Deserialize)]
/// #[dynamo(pk = "WALLET#<id>", sk = "WALLET")]
/// struct Wallet { id: u32, balance: Cents }
/// # let wallets = dynamo_entity::testing::table::<Wallet>().await?;
///
/// Wallet { id: 1, balance: Cents(950) }.create().send(&wallets).await?;
/// let wallet = Wallet::update(1).add(|w| w.balance, Cents(50)).returning_new().send(&wallets).await?;
/// assert_eq!(wallet.balance.0, 1000);
#[doc = example!(end)]
/// ```
#[diagnostic::on_unimplemented(
    message = "DynamoDB cannot add to `{Self}`",
    label = "this is not a number",
    note = "use `set` for text, `append` for a list and `add_members` for a set; a newtype of a number needs `#[derive(KeyPart)]`"
)]
pub trait Numeric {
    /// The type of what is added.
    type Amount;

    #[doc(hidden)]
    fn amount(amount: &Self::Amount) -> String;

    /// The least and the greatest value of an integer.
    #[doc(hidden)]
    const RANGE: Option<(i128, i128)>;
    #[doc(hidden)]
    fn has_zero() -> bool;
    /// Whether the type is read through a conversion of its own.
    #[doc(hidden)]
    const IS_CONVERTED: bool;
}

#[diagnostic::do_not_recommend]
impl<T: KeyField<Part = P>, P: KeyPart<Kind: Adds<P, Amount = A>>, A: KeyPart> Numeric for T {
    type Amount = A;

    fn amount(amount: &A) -> String {
        let mut text = String::new();
        amount.write_key(&mut text);
        text
    }

    fn has_zero() -> bool {
        A::read_key("0").is_some()
    }

    const IS_CONVERTED: bool = P::ENCODING.is_opaque();

    const RANGE: Option<(i128, i128)> = match T::Part::PART_TYPE {
        KeyPartType::Float => None,
        _ => Some(<T::Part as KeyPart>::RANGE),
    };
}

/// A type that is stored as a list.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list",
    label = "this takes a list",
    note = "a `Vec` or a `VecDeque` is; a set takes `add_members` and `remove_members`, and text takes `set`"
)]
pub trait List {
    /// The type of its elements.
    type Element: Serialize + DeserializeOwned;
}

/// A type that is stored as a map.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a map",
    label = "this takes a map",
    note = "`key` takes a `HashMap` or a `BTreeMap`; a list has `at`, and a document its fields"
)]
pub trait Map {
    /// The type of its keys.
    type Key: Serialize + DeserializeOwned + 'static;
    /// The type of its values.
    type Value: Serialize + DeserializeOwned;
}

/// A type that is a set.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set",
    label = "this takes a set",
    note = "a `HashSet` or a `BTreeSet` is; a list takes `append` and `prepend`"
)]
pub trait Set {
    /// The type of its members.
    type Member: Serialize + DeserializeOwned;
}

/// A type that `contains` takes: text, a list or a set.
#[diagnostic::on_unimplemented(message = "`{Self}` has no members", label = "`contains` takes text, a list or a set")]
pub trait Container {
    /// The type of what is looked for.
    type Member: Serialize + DeserializeOwned + 'static;

    /// The text, or the list of the members.
    #[doc(hidden)]
    fn contents(&self) -> Result<Value, CodecError>;
}

/// What the length of a value counts.
#[doc(hidden)]
#[derive(Debug)]
pub enum Counted {
    Bytes,
    Elements,
    Members,
}

/// A type that `size` takes: text, bytes, a list, a set or a map.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no size",
    label = "`size` takes text, bytes, a list, a set or a map"
)]
pub trait HasSize {
    #[doc(hidden)]
    const COUNTED: Counted;

    /// The value's `len`, unless the value is `None`.
    #[doc(hidden)]
    fn length(&self) -> Option<usize>;
}

macro_rules! sizes {
    ($([$($generics:ident),*] $type:ty: $counted:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics),*> HasSize for $type {
            const COUNTED: Counted = Counted::$counted;

            fn length(&self) -> Option<usize> {
                Some(self.len())
            }
        }
    )*};
}
sizes! {
    [] String: Bytes;
    [T] Vec<T>: Elements;
    [T] VecDeque<T>: Elements;
    [T, S] HashSet<T, S>: Members;
    [T] BTreeSet<T>: Members;
    [K, V, S] HashMap<K, V, S>: Elements;
    [K, V] BTreeMap<K, V>: Elements;
}

macro_rules! containers {
    ($($type:ty $(, $hasher:ident)? => $trait:ident::$member:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Serialize + DeserializeOwned $(, $hasher)?> $trait for $type {
            type $member = T;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Serialize + DeserializeOwned + 'static $(, $hasher)?> Container for $type {
            type Member = T;

            fn contents(&self) -> Result<Value, CodecError> {
                self.iter().map(Value::encode).collect::<Result<_, _>>().map(Value::List)
            }
        }
    )*};
}
containers! {
    Vec<T> => List::Element;
    VecDeque<T> => List::Element;
    HashSet<T, S>, S => Set::Member;
    BTreeSet<T> => Set::Member;
}

#[diagnostic::do_not_recommend]
impl<K: Serialize + DeserializeOwned + 'static, V: Serialize + DeserializeOwned, S> Map for HashMap<K, V, S> {
    type Key = K;
    type Value = V;
}

#[diagnostic::do_not_recommend]
impl<K: Serialize + DeserializeOwned + 'static, V: Serialize + DeserializeOwned> Map for BTreeMap<K, V> {
    type Key = K;
    type Value = V;
}

#[diagnostic::do_not_recommend]
impl Container for String {
    type Member = Self;

    fn contents(&self) -> Result<Value, CodecError> {
        Value::encode(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Container> Container for Option<T> {
    type Member = T::Member;

    fn contents(&self) -> Result<Value, CodecError> {
        self.as_ref().map_or(Ok(Value::Null), T::contents)
    }
}

#[diagnostic::do_not_recommend]
impl<T: HasSize> HasSize for Option<T> {
    const COUNTED: Counted = T::COUNTED;

    fn length(&self) -> Option<usize> {
        self.as_ref()?.length()
    }
}

macro_rules! through_option {
    ($($trait:ident { $($type:ident),* })*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $trait> $trait for Option<T> {
            $(type $type = T::$type;)*
        }
    )*};
}
through_option!(List { Element } Map { Key, Value } Set { Member });
