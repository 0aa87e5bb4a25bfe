//! The HTTP client that carries out what the schedule decides.

use std::io;

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::connector_metadata::ConnectorMetadata;
use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::{RuntimeComponents, RuntimeComponentsBuilder};
use aws_smithy_types::config_bag::ConfigBag;

use super::exchange::{Exchange, Failure};
use super::schedule::Fate;
use super::{Fault, Faults, LoggedRequest, batch, page, refusal};

/// An HTTP client, or one of its connectors, behind faults.
#[derive(Debug)]
pub(super) struct Faulty<T> {
    pub(super) inner: T,
    pub(super) faults: Faults,
}

impl<T: HttpClient> HttpClient for Faulty<T> {
    fn http_connector(&self, settings: &HttpConnectorSettings, components: &RuntimeComponents) -> SharedHttpConnector {
        let inner = self.inner.http_connector(settings, components);
        SharedHttpConnector::new(Faulty { inner, faults: self.faults.clone() })
    }

    fn validate_base_client_config(
        &self,
        components: &RuntimeComponentsBuilder,
        config: &ConfigBag,
    ) -> Result<(), BoxError> {
        self.inner.validate_base_client_config(components, config)
    }

    fn validate_final_config(&self, components: &RuntimeComponents, config: &ConfigBag) -> Result<(), BoxError> {
        self.inner.validate_final_config(components, config)
    }

    fn connector_metadata(&self) -> Option<ConnectorMetadata> {
        self.inner.connector_metadata()
    }
}

impl HttpConnector for Faulty<SharedHttpConnector> {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let exchange = Exchange::new(self.inner.clone(), request);
        let fate = {
            let mut state = self.faults.state();
            if let Some(log) = &mut state.log {
                log.push(LoggedRequest { operation: exchange.operation().to_owned(), body: exchange.body.clone() });
            }
            state.schedule.draw(exchange.operation(), &exchange.body)
        };
        let faults = self.faults.clone();
        HttpConnectorFuture::new(async move {
            match inject(exchange, fate, &faults).await {
                Ok(response) | Err(Failure::Refused(response)) => Ok(response),
                Err(Failure::Broken(error)) => Err(error),
            }
        })
    }
}

async fn inject(exchange: Exchange, mut fate: Fate, faults: &Faults) -> Result<HttpResponse, Failure> {
    if fate.delayed {
        faults.pause_for(Fault::Delay).await;
    }
    let Some(fault) = fate.fault else { return exchange.forward().await };
    let body = &exchange.body;
    let rng = &mut fate.rng;
    let outcome = match fault {
        Fault::Throttle => Ok(refusal::throttled()),
        Fault::ServerError => Ok(refusal::server_error()),
        Fault::Conflict => Ok(refusal::conflict(body, rng)),
        Fault::ThrottledAction => Ok(refusal::throttled_action(body, rng)),
        Fault::Unprocessed => Ok(batch::withhold(&exchange, rng).await?),
        Fault::ServerErrorAfterWrite => {
            exchange.forward_unheard().await?;
            Ok(refusal::server_error())
        }
        Fault::LostReply => {
            exchange.forward_unheard().await?;
            let reset = io::Error::new(io::ErrorKind::ConnectionReset, "injected fault: the reply was lost");
            Err(Failure::Broken(ConnectorError::io(reset.into())))
        }
        // The faults that pause are counted by the pause.
        Fault::Delay => return exchange.forward().await,
        Fault::TornRead if exchange.operation() == "BatchGetItem" => {
            return batch::tear(&exchange, rng, faults.pause_for(fault)).await;
        }
        Fault::TornRead => return page::tear(&exchange, rng, faults.pause_for(fault)).await,
    };
    faults.fired(fault);
    outcome
}
