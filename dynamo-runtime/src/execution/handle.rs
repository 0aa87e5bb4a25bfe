//! A table on a server, without the Rust type of its design. Every call goes out through here.

use std::collections::HashSet;
use std::sync::Arc;

use super::backoff::{Backoff, CallBackoff, Pace};
use super::read::Coalescer;
use super::{Retries, schema};
use crate::design::TableDesign;
use crate::keys::{PrimaryKey, PrimaryKeyRef};
use crate::plan::write::Step;
use crate::plan::{Call, CallBody, CursorPolicy, Parameters, Resend};
use crate::transport::{Failure, FailureKind, ItemVisitor, Response, Transport};
use crate::value::AttributesRef;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Debug)]
pub(crate) struct TableHandle {
    pub transport: Transport,
    pub name: String,
    pub design: &'static TableDesign,
    pub retries: Retries,
    pub cursors: CursorPolicy,
    pub(super) coalescer: Option<Coalescer>,
    /// This is `Some` in the handle of one batch or sweep.
    pub(super) pace: Option<Arc<Pace>>,
    #[cfg(feature = "tooling")]
    pub capacity_caps: Option<Arc<super::rate_limit::CapacityCaps>>,
}

impl TableHandle {
    pub(crate) fn backoff(&self) -> Backoff {
        Backoff::new(self.retries)
    }

    /// A copy of the handle for one batch or sweep, whose calls wait out throttling.
    ///
    /// The SDK is kept from retrying their throttling. Its waits take seconds, in which the table's capacity would go
    /// unused, and its retries would drain the quota that the client's other calls depend on.
    pub(crate) fn for_bulk_work(&self) -> Self {
        let mut handle = Self { pace: Some(Arc::default()), ..self.clone() };
        handle.transport.sdk_retries_throttling = false;
        handle
    }

    /// Sends a call, and sends the very same call again after a failure that passes with time and that the SDK has not
    /// waited out: a conflict, a throttled transaction, a transaction in progress, or throttling in bulk work.
    pub(super) async fn call(&self, call: &Call<'_>, mut visitor: ItemVisitor<'_, '_>) -> Result<Response, Failure> {
        let mut backoff = None;
        let mut may_be_applied = false;
        loop {
            #[cfg(feature = "tooling")]
            if let Some(caps) = &self.capacity_caps {
                Box::pin(caps.wait_for_turn(call.resend == Resend::Freely)).await;
            }
            let failure = match self.transport.send(call, visitor.as_deref_mut()).await {
                Ok(mut response) => {
                    self.pace.as_ref().inspect(|pace| pace.record_served(response.unprocessed().is_empty()));
                    response.follows_lost_attempt |= may_be_applied;
                    return Ok(response);
                }
                Err(failure) => failure,
            };
            may_be_applied |= failure.may_be_applied;
            // Few calls fail, so the waits are kept out of the future that every call carries.
            let backoff = backoff.get_or_insert_with(|| Box::new(CallBackoff::new(self.retries, self.pace.clone())));
            if !Box::pin(backoff.wait(&failure)).await {
                return Err(Failure { may_be_applied, ..failure });
            }
        }
    }

    /// Sends a read. With a visitor, the items of a page are passed to it and are not kept in the response.
    pub(super) async fn read(
        &self,
        entity: &'static str,
        body: CallBody<'_>,
        visitor: ItemVisitor<'_, '_>,
    ) -> Result<Response> {
        match self.call(&Call { entity, resend: Resend::Freely, body }, visitor).await {
            Ok(response) => Ok(response),
            Err(failure) => Err(diagnose([self], failure).await),
        }
    }

    /// The parameters that get one item of this table.
    pub(super) fn get_parameters<'a>(&'a self, key: &'a PrimaryKey) -> Parameters<'a> {
        Parameters { key: key.attributes(self.design.primary).collect(), ..Parameters::on(&self.name) }
    }

    /// The parameters of one step of a write to this table.
    pub(super) fn step_parameters<'a>(&'a self, step: &'a Step<'_>) -> Parameters<'a> {
        step.parameters(Parameters::on(&self.name), self.design.primary)
    }

    /// The primary key of an item from this table.
    #[inline]
    pub(crate) fn key_of<'a>(&self, item: AttributesRef<'a>) -> Result<PrimaryKeyRef<'a>> {
        PrimaryKeyRef::of(item, self.design.primary).ok_or_else(|| self.missing_key())
    }

    /// The keys that the response to a batch lists as unprocessed.
    pub(super) fn unprocessed_keys<'a>(&self, response: &'a Response) -> Result<HashSet<PrimaryKeyRef<'a>>> {
        response.unprocessed().iter().map(|item| self.key_of(*item)).collect()
    }

    /// The error for an item in a response that lacks the design's key attributes.
    #[cold]
    pub(super) fn missing_key(&self) -> Error {
        self.mismatch(&format!("an item lacks the key {}", schema::describe_keys(self.design.primary.as_lists())))
    }

    pub(crate) fn mismatch(&self, difference: &str) -> Error {
        error!(SchemaMismatch, "the table `{}` is not the design {}: {difference}", self.name, self.design.name)
    }

    /// A better error, if the table is missing or differs from its design.
    async fn find_mismatch(&self, error: &Error) -> Option<Error> {
        let (kind, message) = match self.transport.describe_table(&self.name).await.ok()? {
            None => (ErrorKind::TableNotFound, format!("there is no table `{}`; `create_table` makes it", self.name)),
            Some(live) => {
                let differences = Some(schema::differences(self.design, &live)).filter(|all| !all.is_empty())?;
                (ErrorKind::SchemaMismatch, format!("{} ({error})", self.mismatch(&differences.join("; "))))
            }
        };
        Some(error.clone().restated(kind, message))
    }
}

/// The error for a failed call. Where one of the tables that it used may be the cause, this finds out what is wrong
/// with that table, since the service's own messages do not say which table, index or key.
pub(crate) async fn diagnose<'a>(tables: impl IntoIterator<Item = &'a TableHandle>, failure: Failure) -> Error {
    if matches!(failure.kind, FailureKind::Rejected) {
        for table in tables {
            if let Some(error) = Box::pin(table.find_mismatch(&failure.error)).await {
                return error;
            }
        }
    }
    failure.error
}
