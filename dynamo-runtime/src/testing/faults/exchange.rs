//! One request on its way to the server, with both bodies as JSON.

use aws_smithy_runtime_api::client::http::{HttpConnector, SharedHttpConnector};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::http::StatusCode;
use aws_smithy_types::body::SdkBody;
use bytes::Bytes;
use http_body_util::BodyExt;
use serde_json::{Map, Value};

/// The members of a request or a reply.
pub(super) type Object = Map<String, Value>;

/// What cuts a fault short. It reaches the SDK as it is.
#[derive(Debug)]
pub(super) enum Failure {
    /// The server answered with something other than a result.
    Refused(HttpResponse),
    Broken(ConnectorError),
}

#[derive(Debug)]
pub(super) struct Exchange {
    server: SharedHttpConnector,
    request: HttpRequest,
    /// Null if the request's body is not JSON.
    pub(super) body: Value,
}

impl Exchange {
    pub(super) fn new(server: SharedHttpConnector, request: HttpRequest) -> Self {
        let body = request.body().bytes().and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default();
        Self { server, request, body }
    }

    pub(super) fn operation(&self) -> &str {
        let target = self.request.headers().get("x-amz-target").unwrap_or_default();
        target.rsplit_once('.').map_or(target, |(_service, operation)| operation)
    }

    /// Sends the request untouched.
    pub(super) async fn forward(self) -> Result<HttpResponse, Failure> {
        self.server.call(self.request).await.map_err(Failure::Broken)
    }

    /// Sends the request untouched, waits for the whole reply, and discards it.
    pub(super) async fn forward_unheard(self) -> Result<(), Failure> {
        drain(&mut self.forward().await?).await.map(drop)
    }

    /// Sends the request with some members of its body replaced, and returns the server's result.
    pub(super) async fn send_with<const N: usize>(&self, members: [(&str, Value); N]) -> Result<Object, Failure> {
        let mut body = self.body.as_object().cloned().unwrap_or_default();
        body.extend(members.map(|(name, value)| (name.to_owned(), value)));
        let body = Value::Object(body).to_string();

        let mut request = self.request.try_clone().ok_or_else(|| {
            Failure::Broken(ConnectorError::user("a request with a streamed body cannot be rewritten".into()))
        })?;
        request.headers_mut().insert("content-length", body.len().to_string());
        *request.body_mut() = body.into();

        let mut response = self.server.call(request).await.map_err(Failure::Broken)?;
        let bytes = drain(&mut response).await?;
        match serde_json::from_slice(&bytes) {
            Ok(result) if response.status().is_success() => Ok(result),
            _ => Err(Failure::Refused(response.map(|_| bytes.clone().into()))),
        }
    }
}

/// A successful reply.
pub(super) fn success(result: Object) -> HttpResponse {
    reply(200, &result.into())
}

/// A reply with the headers that the service sends.
pub(super) fn reply(status: u16, body: &Value) -> HttpResponse {
    let body = body.to_string();
    let status = StatusCode::try_from(status).expect("every caller gives a constant of three digits");
    let mut response = HttpResponse::new(status, SdkBody::empty());
    let headers = response.headers_mut();
    headers.insert("content-type", "application/x-amz-json-1.0");
    headers.insert("content-length", body.len().to_string());
    headers.insert("x-amz-crc32", crc32fast::hash(body.as_bytes()).to_string());
    headers.insert("x-amzn-requestid", "injected-fault");
    *response.body_mut() = body.into();
    response
}

/// Adds the reply to a later part of a read to the reply to an earlier part: lists join and numbers add up.
pub(super) fn merge(whole: &mut Object, part: Object) {
    for (name, addition) in part {
        match (whole.entry(name).or_insert(Value::Null), addition) {
            (Value::Object(members), Value::Object(more)) => merge(members, more),
            (Value::Array(elements), Value::Array(more)) => elements.extend(more),
            (Value::Number(sum), Value::Number(more)) => {
                let count = sum.as_u64().zip(more.as_u64()).map(|(a, b)| a.saturating_add(b).into());
                let units = || serde_json::Number::from_f64(sum.as_f64()? + more.as_f64()?);
                *sum = count.or_else(units).unwrap_or(more);
            }
            (slot, addition) => *slot = addition,
        }
    }
}

async fn drain(response: &mut HttpResponse) -> Result<Bytes, Failure> {
    let body = response.take_body().collect().await.map_err(|error| Failure::Broken(ConnectorError::io(error)))?;
    Ok(body.to_bytes())
}
