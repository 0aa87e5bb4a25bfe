//! A failed call, by what can be done about it. Servers word their messages differently, so only codes count.

use aws_sdk_dynamodb::Error as SdkError;
use aws_sdk_dynamodb::error::ProvideErrorMetadata as _;

use super::interceptor::Attempts;
use crate::codec::wire::Malformed;
use crate::error::error;
use crate::requests::{Call, Resend};
use crate::{Error, ErrorKind, Item};

#[derive(Debug)]
pub(crate) struct Failure {
    pub error: Error,
    pub refusal: Refusal,
    /// Whether a write may have been applied by one of its attempts.
    pub in_doubt: bool,
}

#[derive(Debug)]
pub(crate) enum Refusal {
    /// The position of each action whose condition failed, and the item that it failed on.
    Conditions(Vec<(usize, Option<Item>)>),
    /// A transaction was in the way, or an action was throttled. The SDK does not retry these.
    Busy,
    /// The table may not be what the design says.
    Mismatch,
    Other,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, refusal: Refusal::Other, in_doubt: false }
    }
}

impl Failure {
    pub(super) fn of(source: SdkError, call: &Call<'_>, attempts: &Attempts) -> Self {
        if attempts.is_cut_short {
            let failure = Self::unreadable(call, Malformed::CutShort);
            return Self { error: failure.error.with_source(source), ..failure };
        }
        let (kind, refusal) = match &source {
            SdkError::ConditionalCheckFailedException(failed) => {
                (ErrorKind::ConditionFailed, Refusal::Conditions(vec![(0, failed.item.clone())]))
            }
            SdkError::TransactionCanceledException(canceled) => {
                let with = |code| {
                    canceled
                        .cancellation_reasons()
                        .iter()
                        .enumerate()
                        .filter(move |(_, reason)| reason.code() == Some(code))
                };
                let failed: Vec<_> =
                    with("ConditionalCheckFailed").map(|(position, reason)| (position, reason.item.clone())).collect();
                if !failed.is_empty() {
                    (ErrorKind::ConditionFailed, Refusal::Conditions(failed))
                } else if with("TransactionConflict").next().is_some() {
                    (ErrorKind::Contended, Refusal::Busy)
                } else if with("ThrottlingError").chain(with("ProvisionedThroughputExceeded")).next().is_some() {
                    (ErrorKind::Throttled, Refusal::Busy)
                } else {
                    (ErrorKind::Service, Refusal::Mismatch)
                }
            }
            SdkError::TransactionConflictException(_) | SdkError::ReplicatedWriteConflictException(_) => {
                (ErrorKind::Contended, Refusal::Busy)
            }
            SdkError::ProvisionedThroughputExceededException(_)
            | SdkError::ThrottlingException(_)
            | SdkError::RequestLimitExceeded(_) => (ErrorKind::Throttled, Refusal::Other),
            SdkError::ResourceNotFoundException(_) => (ErrorKind::TableNotFound, Refusal::Mismatch),
            other if other.code() == Some("ValidationException") => (ErrorKind::Service, Refusal::Mismatch),
            _ => (ErrorKind::Service, Refusal::Other),
        };
        // The token has been used, so the transaction that it stands for may have been applied.
        let in_doubt = attempts.in_doubt || matches!(source, SdkError::IdempotentParameterMismatchException(_));
        Self {
            error: explained(kind, &subject(call), source),
            refusal,
            in_doubt: in_doubt && call.resend != Resend::Freely,
        }
    }

    pub(super) fn unreadable(call: &Call<'_>, why: Malformed) -> Self {
        let error = error!(InvalidResponse, "{} has a response that cannot be read: {why}", subject(call));
        Self { error, refusal: Refusal::Other, in_doubt: call.resend != Resend::Freely }
    }
}

fn subject(call: &Call<'_>) -> String {
    let table = call.body.parts().first().map_or("", |part| part.table);
    format!("{} of {} in the table `{table}`", call.body.operation(), call.entity)
}

/// The SDK's own `Display` is often just "unhandled error", with the cause further down.
pub(super) fn explained(kind: ErrorKind, subject: &str, source: SdkError) -> Error {
    let why = if let Some(code) = source.code() {
        format!("{code}: {}", source.message().unwrap_or("no message"))
    } else {
        let causes = std::iter::successors(std::error::Error::source(&source), |cause| cause.source());
        causes
            .map(ToString::to_string)
            .reduce(|chain, cause| format!("{chain}: {cause}"))
            .unwrap_or_else(|| source.to_string())
    };
    Error::new(kind, format!("{subject} failed: {why}")).with_source(source)
}
