//! Tears the page of a query or a scan.

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use fastrand::Rng;
use serde_json::Value;

use super::exchange::{Exchange, Failure, merge, success};

const LAST_KEY: &str = "LastEvaluatedKey";
const CAPACITY: &str = "ConsumedCapacity";

/// Reads the start of the page, pauses, and reads on from where that stopped.
///
/// The server does the resuming, so the page is in order and repeats nothing, whatever is written in the pause.
pub(super) async fn tear(
    exchange: &Exchange,
    rng: &mut Rng,
    pause: impl Future<Output = ()>,
) -> Result<HttpResponse, Failure> {
    // Only the server knows how long the page is, and so where a cut falls inside it.
    let mut untorn = exchange.send_with([]).await?;
    let length = untorn.get("ScannedCount").and_then(Value::as_u64).unwrap_or(0);
    // A page that stopped early may have met the size limit, which its two parts must not exceed together.
    let limit = if untorn.contains_key(LAST_KEY) { Some(length) } else { exchange.body["Limit"].as_u64() };
    let length = length.min(limit.unwrap_or(length));
    if length < 2 {
        return Ok(success(untorn));
    }

    let cut = rng.u64(1..length);
    let mut page = exchange.send_with([("Limit", cut.into())]).await?;
    let Some(start) = page.remove(LAST_KEY) else { return Ok(success(page)) };
    pause.await;
    let start = ("ExclusiveStartKey", start);
    let rest = match limit {
        Some(limit) => exchange.send_with([start, ("Limit", (limit - cut).into())]).await?,
        None => exchange.send_with([start]).await?,
    };
    merge(&mut page, rest);
    // A page's cost is rounded up once, so the sum of its parts would overstate it.
    page.extend(untorn.remove_entry(CAPACITY));
    Ok(success(page))
}
