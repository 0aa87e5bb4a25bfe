//! The only code that calls the SDK.
//!
//! The SDK signs, routes, retries and reports errors. On the fast path an interceptor gives it a body
//! that is already written, and takes the response's bytes before it can parse them.

mod admin;
mod body;
mod failure;
mod interceptor;
mod meter;
mod reply;
mod typed;

use std::time::SystemTime;

use aws_sdk_dynamodb::Client;
use tracing::Instrument as _;
use tracing::field::Empty;

pub(crate) use admin::{LiveIndex, LiveKeys, LiveTable};
pub(crate) use failure::{Failure, Refusal};
pub use meter::Meter;
pub(crate) use reply::{Reply, Visitor};

use self::interceptor::Exchange;
use self::typed::Input;
use crate::keys::time::Instant;
use crate::requests::{Call, Resend};

const AWS_JSON_1_0: &str = "aws.protocols#awsJson1_0";

#[derive(Clone, Debug)]
pub(crate) struct Transport {
    pub client: Client,
    pub meters: Vec<Meter>,
    /// Whether responses are bytes that the wire codec reads.
    reads_bytes: bool,
    /// Whether requests skip the SDK's typed input. They do not where the user has interceptors,
    /// which may read or change that input, as mocks do.
    writes_bytes: bool,
}

impl Transport {
    pub(crate) fn new(client: Client) -> Self {
        let reads_bytes =
            client.config().protocol().is_none_or(|protocol| protocol.protocol_id().as_str() == AWS_JSON_1_0);
        let writes_bytes = reads_bytes && client.config().interceptors().next().is_none();
        Self { client, meters: Vec::new(), reads_bytes, writes_bytes }
    }

    /// The client's own clock, so that a test can set it.
    pub(crate) fn now(&self) -> Instant {
        self.client.config().time_source().map_or_else(SystemTime::now, |source| source.now()).into()
    }

    pub(crate) async fn send(&self, call: &Call<'_>, visitor: Option<&mut Visitor<'_>>) -> Result<Reply, Failure> {
        let parts = call.body.parts();
        parts.iter().try_for_each(|part| part.check_limits(call.entity))?;
        let span = tracing::info_span!(
            "dynamodb",
            operation = call.body.operation(),
            table = parts.first().map(|part| part.table),
            index = parts.first().and_then(|part| part.index),
            entity = call.entity,
            attempts = Empty,
            capacity = Empty,
        );
        let wants_capacity = !self.meters.is_empty() || !span.is_disabled();
        let exchange =
            Exchange::new(self.writes_bytes.then(|| body::write(&call.body, wants_capacity)), self.reads_bytes);
        let input = if self.writes_bytes { Input::Stub } else { Input::Whole { wants_capacity } };
        let request = typed::send(&self.client, &call.body, input, exchange.hooks(call.resend));
        let output = request.instrument(span.clone()).await;

        let attempts = exchange.finish();
        span.record("attempts", attempts.count);
        let reply = output.map_err(|error| Failure::of(error, call, &attempts)).and_then(|output| {
            // Where a mock has set the output, the bytes are not its.
            let reply = match attempts.response.filter(|bytes| self.writes_bytes || !bytes.is_empty()) {
                Some(bytes) => Reply::parse(bytes, visitor),
                None => Reply::typed(output, visitor),
            };
            reply.map_err(|why| Failure::unreadable(call, why))
        });
        let (capacity, items_read) = reply.as_ref().map_or((0.0, 0), |reply| (reply.capacity(), reply.items_read()));
        span.record("capacity", capacity);
        let reply = reply.map(|mut reply| {
            reply.follows_doubt = attempts.in_doubt;
            reply
        });
        for meter in &self.meters {
            meter.add(call.resend == Resend::Freely, capacity, items_read);
        }
        reply
    }
}
