//! A table on a server, with no type.

use super::Retries;
use super::backoff::Backoff;
use super::coalesce::Coalescer;
use super::schema;
use crate::design::TableDesign;
use crate::error::error;
use crate::requests::{Body, Call, Resend};
use crate::transport::{Failure, Refusal, Reply, Transport, Visitor};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Debug)]
pub(crate) struct Handle {
    pub transport: Transport,
    pub name: String,
    pub design: &'static TableDesign,
    pub retries: Retries,
    pub(super) coalescer: Option<Coalescer>,
}

impl Handle {
    pub(crate) fn backoff(&self) -> Backoff {
        Backoff::new(self.retries)
    }

    pub(crate) async fn call(&self, call: &Call<'_>) -> Result<Reply, Failure> {
        self.call_with(call, None).await
    }

    /// Sends a call, again for as long as a transaction is in its way.
    async fn call_with(&self, call: &Call<'_>, mut visitor: Option<&mut Visitor<'_>>) -> Result<Reply, Failure> {
        let (mut backoff, mut in_doubt) = (self.backoff(), false);
        loop {
            let failure = match self.transport.send(call, visitor.as_deref_mut()).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            in_doubt |= failure.in_doubt;
            if !matches!(failure.refusal, Refusal::Busy) || !backoff.wait().await {
                return Err(Failure { in_doubt, ..failure });
            }
        }
    }

    pub(crate) async fn read(&self, entity: &'static str, body: Body<'_>) -> Result<Reply> {
        self.read_with(entity, body, None).await
    }

    pub(super) async fn read_with(
        &self,
        entity: &'static str,
        body: Body<'_>,
        visitor: Option<&mut Visitor<'_>>,
    ) -> Result<Reply> {
        match self.call_with(&Call { entity, resend: Resend::Freely, body }, visitor).await {
            Ok(reply) => Ok(reply),
            Err(failure) => Err(self.diagnose(failure).await),
        }
    }

    pub(crate) async fn diagnose(&self, failure: Failure) -> Error {
        match failure.refusal {
            Refusal::Mismatch => self.explain_mismatch(&failure.error).await.unwrap_or(failure.error),
            _ => failure.error,
        }
    }

    /// Names what is wrong with the table, if anything is. The service's own messages do not say
    /// which table, index or key.
    pub(super) async fn explain_mismatch(&self, error: &Error) -> Option<Error> {
        let (kind, message) = match Box::pin(self.transport.describe_table(&self.name)).await.ok()? {
            None => (ErrorKind::TableNotFound, format!("there is no table `{}`; `create_table` makes it", self.name)),
            Some(live) => {
                let differences = Some(schema::differences(self.design, &live)).filter(|all| !all.is_empty())?;
                (ErrorKind::SchemaMismatch, format!("{} ({error})", self.mismatch(&differences.join("; "))))
            }
        };
        Some(error.clone().restated(kind, message))
    }

    pub(crate) fn mismatch(&self, difference: &str) -> Error {
        error!(SchemaMismatch, "the table `{}` is not the design {}: {difference}", self.name, self.design.name)
    }

    /// For an item in a response that has not the table's key attributes.
    pub(crate) fn keyless(&self) -> Error {
        self.mismatch(&format!("an item lacks the key {}", schema::keys_of(self.design.primary)))
    }
}
