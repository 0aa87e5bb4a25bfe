//! The hooks into one call of the SDK.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aws_sdk_dynamodb::config::interceptors::{
    BeforeDeserializationInterceptorContextMut, BeforeTransmitInterceptorContextMut,
    BeforeTransmitInterceptorContextRef, FinalizerInterceptorContextRef, InterceptorContext,
};
use aws_sdk_dynamodb::config::retry::{ClassifyRetry, RetryAction};
use aws_sdk_dynamodb::config::{Builder, ConfigBag, Intercept, RuntimeComponents, SharedInterceptor};
use aws_sdk_dynamodb::error::BoxError;
use aws_smithy_types::body::SdkBody;
use bytes::Bytes;
use http_body::Frame;
use http_body_util::{BodyExt as _, StreamBody};

use crate::requests::Resend;

/// More than any response, so that a wrong `content-length` cannot reserve more.
const LONGEST_RESPONSE: usize = 32 << 20;

/// What passes between this crate and the SDK during one call.
#[derive(Clone, Debug)]
pub(super) struct Exchange(Arc<Shared>);

struct Shared {
    request: Option<Bytes>,
    takes_response: bool,
    attempts: Mutex<Attempts>,
}

#[derive(Default)]
pub(super) struct Attempts {
    pub count: u32,
    /// Whether an attempt that failed may have been applied.
    pub in_doubt: bool,
    /// The body of the last attempt, if it succeeded.
    pub response: Option<Vec<u8>>,
    /// Whether the last attempt succeeded, and its body ended early.
    pub is_cut_short: bool,
    is_sent: bool,
}

impl Exchange {
    pub(super) fn new(request: Option<Vec<u8>>, takes_response: bool) -> Self {
        Self(Arc::new(Shared { request: request.map(Bytes::from), takes_response, attempts: Mutex::default() }))
    }

    /// What puts it into a call.
    pub(super) fn hooks(&self, resend: Resend) -> Builder {
        let mut hooks = Builder::new();
        hooks.push_interceptor(SharedInterceptor::permanent(self.clone()));
        if resend == Resend::IfRefused { hooks.retry_classifier(self.clone()) } else { hooks }
    }

    pub(super) fn finish(&self) -> Attempts {
        let attempts = std::mem::take(&mut *self.attempts());
        // An attempt that the operation's timeout cut off may not have been looked at.
        Attempts { in_doubt: attempts.in_doubt || attempts.is_sent, ..attempts }
    }

    fn attempts(&self) -> MutexGuard<'_, Attempts> {
        self.0.attempts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[aws_smithy_runtime_api::client::interceptors::dyn_dispatch_hint]
impl Intercept for Exchange {
    fn name(&self) -> &'static str {
        "dynamo-entity"
    }

    fn modify_before_retry_loop(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        if let Some(body) = &self.0.request {
            let request = context.request_mut();
            request.headers_mut().insert("content-length", body.len().to_string());
            *request.body_mut() = SdkBody::from(body.clone());
        }
        Ok(())
    }

    fn read_before_transmit(
        &self,
        _: &BeforeTransmitInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let mut attempts = self.attempts();
        *attempts =
            Attempts { count: attempts.count + 1, in_doubt: attempts.in_doubt, is_sent: true, ..Attempts::default() };
        Ok(())
    }

    /// The body is not read yet. The SDK is given one that keeps the bytes and yields `{}`.
    fn modify_before_deserialization(
        &self,
        context: &mut BeforeDeserializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let response = context.response_mut();
        if !self.0.takes_response || !response.status().is_success() {
            return Ok(());
        }
        let length = response.headers().get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        let (mut body, exchange) = (response.take_body(), self.clone());
        let drained = async move {
            let mut bytes = Vec::with_capacity(LONGEST_RESPONSE.min(length));
            while let Some(frame) = body.frame().await {
                let frame = frame.inspect_err(|_| exchange.attempts().is_cut_short = true)?;
                bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            }
            exchange.attempts().response = Some(bytes);
            Ok::<_, BoxError>(Frame::data(Bytes::from_static(b"{}")))
        };
        *response.body_mut() = SdkBody::from_body_1_x(StreamBody::new(futures_util::stream::once(drained)));
        Ok(())
    }

    fn read_after_attempt(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        // The one refusal that says nothing: an earlier attempt under this token is still running.
        let is_running = |body: &[u8]| memchr::memmem::find(body, b"TransactionInProgressException").is_some();
        let is_refused = context.response().is_some_and(|response| {
            response.status().is_client_error()
                && response.status().as_u16() != 408
                && !response.body().bytes().is_some_and(is_running)
        });
        let (mut attempts, has_succeeded) =
            (self.attempts(), context.output_or_error().is_some_and(|output| output.is_ok()));
        attempts.in_doubt |= std::mem::take(&mut attempts.is_sent) && !is_refused && !has_succeeded;
        Ok(())
    }
}

/// Added to a write that is not idempotent, which the SDK would resend after a timeout or a 5xx.
impl ClassifyRetry for Exchange {
    fn name(&self) -> &'static str {
        "dynamo-entity"
    }

    fn classify_retry(&self, context: &InterceptorContext) -> RetryAction {
        if context.is_failed() && self.attempts().in_doubt {
            RetryAction::RetryForbidden
        } else {
            RetryAction::NoActionIndicated
        }
    }
}

/// The SDK logs its interceptors, and these bytes are users' data.
impl std::fmt::Debug for Shared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shared").finish_non_exhaustive()
    }
}
