//! Sends the steps of some plans as one request: a single operation, or a transaction.

use std::collections::HashSet;

use super::{Commit, CommitMode, PendingWrite};
use crate::Result;
use crate::design::limits;
use crate::plan::write::{Step, WritePlan};
use crate::plan::{Call, CallBody, Parameters, Resend, random};
use crate::transport::{Failure, Response};

/// There is one plan for each write, and a transaction without a `token` gets a random one.
///
/// The result is `None` where the plans have no steps, and nothing is sent.
pub(super) async fn send_plans(
    commit: &Commit<'_, '_>,
    plans: &[WritePlan<'_>],
    token: Option<&str>,
) -> Result<Option<Response>, Failure> {
    let Commit { sender, ref writes, mode } = *commit;
    let steps: Vec<_> =
        writes.iter().zip(plans).flat_map(|(write, plan)| plan.steps.iter().map(move |step| (write, step))).collect();
    let Some((first, first_step)) = steps.first() else { return Ok(None) };
    let spec = writes[0].spec;
    let random_token;
    let (body, resend) = if matches!(mode, CommitMode::Single) && spec.is_single_operation(&plans[0].steps) {
        let return_values = spec.returning.filter(|_| plans[0].returned.is_none());
        let resend = if spec.is_idempotent() { Resend::AsIdempotent } else { Resend::IfRefused };
        (CallBody::Single(Parameters { return_values, ..first.table.step_parameters(first_step) }), resend)
    } else {
        check_items(&steps)?;
        random_token = format!("{:016x}{:016x}", random(), random());
        let token = token.unwrap_or(&random_token);
        let actions = steps.iter().map(|(PendingWrite { table, .. }, step)| {
            step.action_parameters(Parameters::on(&table.name), table.design.primary)
        });
        let actions = actions.collect();
        (CallBody::TransactWrite { actions, token }, Resend::AsIdempotent)
    };
    super::size::check_size(&steps, &body)?;
    sender.call(&Call { entity: spec.model.design.name, resend, body }, None).await.map(Some)
}

/// Refuses a transaction with too many items, or with two actions on one item.
fn check_items(steps: &[(&PendingWrite<'_>, &Step<'_>)]) -> Result<()> {
    let (count, limit) = (steps.len(), limits::TRANSACTION_ITEMS);
    if count > limit {
        bail!(TooLarge, "the transaction has {count} items, chunks and markers included, and the limit is {limit}");
    }
    let mut seen = HashSet::new();
    if let Some((write, Step { key, .. })) =
        steps.iter().find(|(write, step)| !seen.insert((&write.table.name, &step.key)))
    {
        let subject = write.spec.subject();
        bail!(InvalidRequest, "a transaction cannot touch the item {key} twice, as it would for {subject}");
    }
    Ok(())
}
