//! The one error type.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::Item;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed. Match on [`kind`](Self::kind); the message names the cause for people.
///
/// Where the SDK failed, [`source`](std::error::Error::source) is its `aws_sdk_dynamodb::Error`. The message
/// does not repeat its source. `{:#}` and `Debug` print the message followed by every source. The item that a condition
/// failed on is in [`stored_item`](Self::stored_item) alone, so that logging an error or its source does not show it.
///
/// ```
#[doc = example!(start)]
///
/// order(1).create().send(&orders).await?;
/// let error = order(1).create().send(&orders).await.unwrap_err();
/// assert_eq!(error.kind(), dynamo_entity::ErrorKind::AlreadyExists);
/// assert_eq!(error.stored::<Order>()?.map(|order| order.total), Some(10));
#[doc = example!(end)]
/// ```
#[derive(Clone)]
pub struct Error(Box<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    request: Option<usize>,
    stored: Option<Arc<Item>>,
    /// Data of a type that this module does not know, such as the writes that are left of a batch.
    attachment: Option<Arc<dyn Any + Send + Sync>>,
}

/// What went wrong. A failed write has written nothing, unless its kind says otherwise.
///
/// ```
#[doc = example!(start)]
///
/// let status = match order(1).replace().send(&orders).await.map_err(|error| error.kind()) {
///     Ok(()) => 200,
///     Err(ErrorKind::NotFound) => 404,
///     Err(ErrorKind::VersionConflict | ErrorKind::ConditionFailed) => 409,
///     Err(_) => 500,
/// };
/// assert_eq!(status, 404);
#[doc = example!(end)]
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// `create` found that an entity with this key exists.
    AlreadyExists,
    /// `update` or `replace` found no entity, or an update found no map, list element or chunk to write into.
    NotFound,
    /// The condition given to `when` does not hold.
    ConditionFailed,
    /// The stored version is not the expected one.
    VersionConflict,
    /// Another entity has this unique value.
    UniqueTaken,
    /// `add` or `subtract` would take a number out of its type's range.
    OutOfRange,
    /// The write may or may not have been applied. It was not applied twice.
    OutcomeUnknown,
    /// Other writers kept changing the item, and the retries ran out.
    Contended,
    /// The service kept throttling, and the retries ran out.
    Throttled,
    /// A batch applied only some of its writes: see [`Error::unapplied`] and [`Error::unknown`].
    BatchIncomplete,
    /// A key is empty, too long, does not fit its format, or belongs to another entity.
    InvalidKey,
    /// A value cannot be stored, such as NaN.
    InvalidValue,
    /// An item, an expression or a transaction exceeds a limit of the service.
    TooLarge,
    /// The request contradicts itself or the design.
    InvalidRequest,
    /// A cursor is damaged, comes from another query, or was not sealed with one of the handle's keys.
    InvalidCursor,
    /// A stored item does not decode as the entity that its key belongs to.
    Decode,
    /// There is no table of this name.
    TableNotFound,
    /// The table's keys or indexes are not those of the design.
    SchemaMismatch,
    /// The response was cut short, does not match its checksum, or is not what DynamoDB sends.
    InvalidResponse,
    /// A design snapshot or a checkpoint cannot be read or written, is damaged, or was made for another table.
    InvalidFile,
    /// Any other failure of the service, the network or the SDK.
    Service,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Inner { kind, message, source: None, request: None, stored: None, attachment: None }))
    }

    /// What went wrong.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let error = Order::update("ann", 1).set(|o| o.total, 25).send(&orders).await.unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::NotFound);
    #[doc = example!(end)]
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The position of the request that failed, in a transaction or a batch.
    ///
    /// ```
    #[doc = example!(start)]
    ///
    /// let both = Transaction::new().with(order(1).create()).with(order(2).replace());
    /// assert_eq!(both.send(&orders).await.unwrap_err().request(), Some(1));
    /// assert_eq!(order(2).replace().send(&orders).await.unwrap_err().request(), None);
    #[doc = example!(end)]
    /// ```
    pub fn request(&self) -> Option<usize> {
        self.0.request
    }

    /// The item that a write's condition failed on. [`stored`](Self::stored) decodes it.
    ///
    /// ```
    #[doc = example!(videos)]
    ///
    /// video.create().send(&videos).await?;
    /// let error = video.create().send(&videos).await.unwrap_err();
    /// assert_eq!(error.stored_item().unwrap()["title"].as_s().unwrap(), "Intro");
    #[doc = example!(end)]
    /// ```
    pub fn stored_item(&self) -> Option<&Item> {
        self.0.stored.as_deref()
    }

    pub(crate) fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    pub(crate) fn with_stored(mut self, item: Option<Item>) -> Self {
        self.0.stored = item.map(Arc::new);
        self
    }

    pub(crate) fn in_request(mut self, position: usize) -> Self {
        self.0.request = Some(position);
        self.prefixed(format_args!("request {position}: "))
    }

    /// Puts some context in front of the message.
    pub(crate) fn prefixed(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}{}", self.0.message);
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Replaces the kind and the message, once the failure is better understood. The source stays.
    pub(crate) fn restated(mut self, kind: ErrorKind, message: impl Into<String>) -> Self {
        self.0.message = message.into();
        self.with_kind(kind)
    }

    pub(crate) fn with_attachment(mut self, attachment: impl Any + Send + Sync) -> Self {
        self.0.attachment = Some(Arc::new(attachment));
        self
    }

    pub(crate) fn attachment<A: Any>(&self) -> Option<&A> {
        self.0.attachment.as_deref()?.downcast_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        let first = std::error::Error::source(self).filter(|_| f.alternate());
        std::iter::successors(first, |cause| cause.source()).try_for_each(|cause| write!(f, ": {cause}"))
    }
}

/// Prints one line, since this is what `main` and `unwrap` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self:#}", self.0.kind)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// Builds an [`Error`] of a kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns from the function with an [`Error`] of a kind, built from a format string.
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err(error!($($arguments)+))
    };
}
