//! Sorts a failed call by what can be done about it. Servers word their messages differently, so only codes count.

use std::fmt::Display;

use aws_sdk_dynamodb::Error as SdkError;
use aws_sdk_dynamodb::error::ProvideErrorMetadata as _;

use super::interceptor::Attempts;
use crate::plan::{Call, Resend};
use crate::{Error, ErrorKind, Item};

#[derive(Debug)]
pub(crate) struct Failure {
    pub error: Error,
    pub kind: FailureKind,
    /// Whether a write may have been applied by one of its attempts.
    pub may_be_applied: bool,
}

#[derive(Debug)]
pub(crate) enum FailureKind {
    ConditionsFailed(Vec<FailedCondition>),
    /// A transaction was in the way, or one action of a transaction was throttled. The SDK does not retry these.
    Busy,
    /// The service was still running an earlier attempt of this transaction. A later one under its token settles it.
    InProgress,
    /// The service has seen another request under the token of this transaction.
    TokenReused,
    /// The service found the request invalid. The table may be missing, or may not be what the design says.
    Rejected,
    Other,
}

/// The position of an action in its transaction, and the item that its condition failed on if there is one.
pub(crate) type FailedCondition = (usize, Option<Item>);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, kind: FailureKind::Other, may_be_applied: false }
    }
}

impl Failure {
    pub(super) fn of(mut source: SdkError, call: &Call<'_>, attempts: &Attempts) -> Self {
        if let Some(flaw) = attempts.flaw {
            let failure = Self::unreadable(call, flaw);
            return Self { error: failure.error.with_source(source), ..failure };
        }
        // The stored items are taken out of the source, whose `Debug` would print them.
        let (kind, failure_kind) = match &mut source {
            SdkError::ConditionalCheckFailedException(failed) => {
                (ErrorKind::ConditionFailed, FailureKind::ConditionsFailed(vec![(0, failed.item.take())]))
            }
            SdkError::TransactionCanceledException(canceled) => {
                let reasons = canceled.cancellation_reasons.as_deref_mut().unwrap_or_default();
                let items: Vec<_> = reasons.iter_mut().map(|reason| reason.item.take()).collect();
                let is_failed =
                    |(action, _): &FailedCondition| reasons[*action].code() == Some("ConditionalCheckFailed");
                let failed: Vec<_> = items.into_iter().enumerate().filter(is_failed).collect();
                let has = |code| reasons.iter().any(|reason| reason.code() == Some(code));
                if !failed.is_empty() {
                    (ErrorKind::ConditionFailed, FailureKind::ConditionsFailed(failed))
                } else if has("TransactionConflict") {
                    (ErrorKind::Contended, FailureKind::Busy)
                } else if has("ThrottlingError") || has("ProvisionedThroughputExceeded") {
                    (ErrorKind::Throttled, FailureKind::Busy)
                } else {
                    (ErrorKind::Service, FailureKind::Rejected)
                }
            }
            SdkError::TransactionConflictException(_) | SdkError::ReplicatedWriteConflictException(_) => {
                (ErrorKind::Contended, FailureKind::Busy)
            }
            SdkError::ProvisionedThroughputExceededException(_)
            | SdkError::ThrottlingException(_)
            | SdkError::RequestLimitExceeded(_) => (ErrorKind::Throttled, FailureKind::Other),
            SdkError::IdempotentParameterMismatchException(_) => (ErrorKind::Service, FailureKind::TokenReused),
            SdkError::ResourceNotFoundException(_) => (ErrorKind::TableNotFound, FailureKind::Rejected),
            other if other.code() == Some("ValidationException") => (ErrorKind::Service, FailureKind::Rejected),
            _ => (ErrorKind::Service, FailureKind::Other),
        };
        // A token that does not match has been used before, so the transaction that it stands for may have been applied.
        let is_mismatch = matches!(failure_kind, FailureKind::TokenReused);
        // The SDK's last attempt may have been throttled or lost, which tells nothing of a transaction that was running.
        let is_running = matches!(source, SdkError::TransactionInProgressException(_))
            || attempts.has_met_running && matches!(failure_kind, FailureKind::Other);
        let failure_kind = if is_running { FailureKind::InProgress } else { failure_kind };
        let may_be_applied = attempts.may_be_applied || is_mismatch || is_running;
        let error = sdk_error(kind, &subject(call), source);
        let error =
            if is_mismatch { error.prefixed("its token has been used for a request that differs, so ") } else { error };
        Self { error, kind: failure_kind, may_be_applied: may_be_applied && call.resend != Resend::Freely }
    }

    pub(super) fn unreadable(call: &Call<'_>, why: impl Display) -> Self {
        let error = error!(InvalidResponse, "{} has a response that cannot be read: {why}", subject(call));
        Self { error, kind: FailureKind::Other, may_be_applied: call.resend != Resend::Freely }
    }
}

fn subject(call: &Call<'_>) -> String {
    format!("{} of {} in the table `{}`", call.body.operation_name(), call.entity, call.body.table())
}

/// The message has the service's code for the error. The service's own words are left to the source.
pub(super) fn sdk_error(kind: ErrorKind, subject: &str, source: SdkError) -> Error {
    let message = match source.code() {
        Some(code) => format!("{subject} failed with {code}{}", throttling_reasons(&source)),
        None => format!("{subject} failed without an answer from the service"),
    };
    Error::new(kind, message).with_source(source)
}

/// Says which table or index was throttled and why, such as for a hot key, where the service has said so.
fn throttling_reasons(source: &SdkError) -> String {
    let reasons = match source {
        SdkError::ProvisionedThroughputExceededException(error) => error.throttling_reasons(),
        SdkError::ThrottlingException(error) => error.throttling_reasons(),
        SdkError::RequestLimitExceeded(error) => error.throttling_reasons(),
        _ => &[],
    };
    let described = reasons.iter().filter_map(|why| Some(format!(" ({} on {})", why.reason()?, why.resource()?)));
    described.collect()
}
