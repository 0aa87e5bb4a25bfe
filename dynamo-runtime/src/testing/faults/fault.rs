//! The faults, and the requests that each can befall.

use serde_json::Value;

use super::batch;

/// Something that DynamoDB or the network does to a request, and a local server never does.
///
/// A fault fires only where the service could produce it, and never on table administration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// A read or write is refused with `ProvisionedThroughputExceededException`, and is not applied.
    Throttle,
    /// A read or write gets a 500 reply, and is not applied.
    ServerError,
    /// A write reaches the server, and then gets a 500 reply in place of its own.
    ServerErrorAfterWrite,
    /// A read or write reaches the server, and then the connection breaks. The SDK sees an I/O error.
    LostReply,
    /// Another transaction holds an item, and nothing is applied.
    ///
    /// A single write gets `TransactionConflictException`. A transaction, of reads or of writes, gets
    /// `TransactionCanceledException` with the reason `TransactionConflict` for one of its actions. A transaction
    /// that is sent again after its reply was lost is spared, since the service answers that from its token.
    Conflict,
    /// A transaction is cancelled with the reason `ThrottlingError` for one of its actions, which the SDK does not
    /// retry. It spares the same transactions as [`Conflict`](Self::Conflict).
    ThrottledAction,
    /// Some writes or keys of a batch are kept from the server, and come back as unprocessed.
    ///
    /// The batch must hold two or more: where the service can process nothing, it throttles.
    Unprocessed,
    /// A read or write waits for the [pause](super::Faults::with_pause) before it is sent.
    Delay,
    /// A `Query`, `Scan` or `BatchGetItem` reads some of its items before the [pause](super::Faults::with_pause)
    /// and the rest after it, and returns them in one valid reply.
    ///
    /// A query or scan that finds fewer than two items cannot tear: it uses up the fault, which is not counted.
    TornRead,
}

impl Fault {
    /// Every fault.
    pub const ALL: &[Self] = &[
        Self::Throttle,
        Self::ServerError,
        Self::ServerErrorAfterWrite,
        Self::LostReply,
        Self::Conflict,
        Self::ThrottledAction,
        Self::Unprocessed,
        Self::Delay,
        Self::TornRead,
    ];

    /// `replayed` says that the request carries the token of a transaction that has already reached the server.
    pub(super) fn can_befall(self, operation: &str, body: &Value, replayed: bool) -> bool {
        let single_write = matches!(operation, "PutItem" | "UpdateItem" | "DeleteItem");
        let write = single_write || matches!(operation, "BatchWriteItem" | "TransactWriteItems");
        let read = matches!(operation, "GetItem" | "BatchGetItem" | "TransactGetItems" | "Query" | "Scan");
        let cancellable = matches!(operation, "TransactWriteItems" | "TransactGetItems") && !replayed;
        let divisible = || batch::len(body) >= 2;
        match self {
            Self::Throttle | Self::ServerError | Self::LostReply | Self::Delay => read || write,
            Self::ServerErrorAfterWrite => write,
            Self::Conflict => single_write || cancellable,
            Self::ThrottledAction => cancellable,
            Self::Unprocessed => divisible(),
            Self::TornRead => matches!(operation, "Query" | "Scan") || (operation == "BatchGetItem" && divisible()),
        }
    }
}
