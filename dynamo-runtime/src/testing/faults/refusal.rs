//! The service's error replies.

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use fastrand::Rng;
use serde_json::{Value, json};

use super::exchange::reply;

const NAMESPACE: &str = "com.amazonaws.dynamodb.v20120810";
const CONFLICT: &str = "injected fault: another transaction holds the item";
const THROTTLED: &str = "injected fault: the table's throughput is exceeded";

pub(super) fn throttled() -> HttpResponse {
    error(400, "ProvisionedThroughputExceededException", THROTTLED)
}

pub(super) fn server_error() -> HttpResponse {
    error(500, "InternalServerError", "injected fault: internal server error")
}

pub(super) fn conflict(request: &Value, rng: &mut Rng) -> HttpResponse {
    if request["TransactItems"].is_null() {
        error(400, "TransactionConflictException", CONFLICT)
    } else {
        cancelled(request, rng, "TransactionConflict", CONFLICT)
    }
}

pub(super) fn throttled_action(request: &Value, rng: &mut Rng) -> HttpResponse {
    cancelled(request, rng, "ThrottlingError", THROTTLED)
}

fn error(status: u16, code: &str, message: &str) -> HttpResponse {
    reply(status, &json!({ "__type": format!("{NAMESPACE}#{code}"), "message": message }))
}

/// Cancels a transaction, and lays the blame on one of its actions.
fn cancelled(request: &Value, rng: &mut Rng, code: &str, message: &str) -> HttpResponse {
    let actions = request["TransactItems"].as_array().map_or(0, Vec::len);
    let mut reasons = vec![json!({ "Code": "None" }); actions];
    if let Some(culprit) = rng.choice(&mut reasons) {
        *culprit = json!({ "Code": code, "Message": message });
    }
    let kind = format!("{NAMESPACE}#TransactionCanceledException");
    reply(400, &json!({ "__type": kind, "Message": message, "CancellationReasons": reasons }))
}
