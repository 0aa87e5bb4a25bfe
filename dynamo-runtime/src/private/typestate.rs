//! The parameters of an entity's query type: which access path it reads, and how far it has selected.
//!
//! They are types where a number would do, since each const argument is a body for the compiler to check.

use std::marker::PhantomData;

use crate::DynamoProjection;
use crate::codec::Entity;
use crate::expressions::roles::{IsKey, Keyed};
use crate::requests::access::{Accessor, On, Returns, Stage};

/// An entity's first access path, the table.
#[derive(Debug)]
pub enum Primary {}

/// The access path after `A`.
#[derive(Debug)]
pub struct After<A>(PhantomData<A>);

/// The access path `A`, which returns `T` from the index that [`On`] numbers so.
#[derive(Debug)]
pub struct Via<A, T, const INDEX: usize>(PhantomData<(A, T)>);

/// The table, as the access path of `E`.
pub type ViaTable<E> = Via<Primary, E, 0>;

impl<A: 'static, T: 'static, const INDEX: usize> Accessor for Via<A, T, INDEX> {
    type Index = On<INDEX>;
}

impl<A: 'static, T: DynamoProjection, const INDEX: usize> Returns for Via<A, T, INDEX> {
    type Item = T;
    type Table = <T::Of as Entity>::Table;
}

impl<A: Keyed<L>, T, const INDEX: usize, L> Keyed<L> for Via<A, T, INDEX> {
    type Answer = A::Answer;
}

impl<Answer, Rest> Keyed<(Answer, Rest)> for Primary {
    type Answer = Answer;
}

impl<A: Keyed<Rest>, Answer, Rest> Keyed<(Answer, Rest)> for After<A> {
    type Answer = A::Answer;
}

impl Keyed<()> for Primary {
    type Answer = NoKey;
}

impl<A> Keyed<()> for After<A> {
    type Answer = NoKey;
}

/// The answer for an access path of which no template is the field alone.
pub type NoKey = IsKey<false>;

macro_rules! stages {
    ($($name:ident = $parts:literal),*) => {$(
        #[doc = concat!("A query that has selected by ", $parts, " parts.")]
        pub type $name = Stage<$parts>;
    )*};
}
stages!(Stage0 = 0, Stage1 = 1, Stage2 = 2, Stage3 = 3, Stage4 = 4, Stage5 = 5, Stage6 = 6);
stages!(Stage7 = 7, Stage8 = 8, Stage9 = 9, Stage10 = 10, Stage11 = 11, Stage12 = 12);
