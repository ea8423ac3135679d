//! The client of one server, and its calls.

use std::path::PathBuf;

use prost_reflect::{DescriptorPool, MethodDescriptor};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::transport::{Raw, RawCall, Transport};
use super::{Event, Metadata, Method, Settings, messages, protos, reflection};
use crate::WireError;

/// The client of one server. It connects, and reads the types, on first need.
#[derive(Debug)]
pub struct Client {
    transport: Transport,
    methods: OnceCell<Vec<MethodDescriptor>>,
}

/// A call that has begun. Dropping it cancels it.
#[derive(Debug)]
pub struct Call {
    raw: RawCall,
    method: MethodDescriptor,
}

fn whole_name(method: &MethodDescriptor) -> String {
    format!("{}/{}", method.parent_service().full_name(), method.name())
}

fn methods_of(pool: &DescriptorPool, is_offered: impl Fn(&str) -> bool) -> Vec<MethodDescriptor> {
    let services = pool.services().filter(|service| is_offered(service.full_name()));
    services.flat_map(|service| service.methods().collect::<Vec<_>>()).collect()
}

/// The whole name of each method in `protos`, which are `.proto` files or folders of them.
pub fn method_names(protos: &[PathBuf], includes: &[PathBuf]) -> Result<Vec<String>, WireError> {
    Ok(methods_of(&protos::compile(protos, includes)?, |_| true).iter().map(whole_name).collect())
}

impl Client {
    /// A client that has not connected yet.
    pub fn new(settings: Settings) -> Client {
        Client { transport: Transport::new(settings), methods: OnceCell::new() }
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.transport.settings
    }

    /// Succeeds if a gRPC server answers. It asks for the server's health, and any status will do.
    pub async fn ping(&self) -> Result<(), WireError> {
        let mut call = self.transport.call("grpc.health.v1.Health/Check", &vec![]).await?;
        call.send(vec![]);
        call.outgoing = None;
        call.next().await.map(drop)
    }

    async fn descriptors(&self, metadata: &Metadata) -> Result<&[MethodDescriptor], WireError> {
        let load = || async {
            let Settings { protos, includes, .. } = self.settings();
            if !protos.is_empty() {
                return Ok(methods_of(&protos::compile(protos, includes)?, |_| true));
            }
            let (pool, services) = reflection::fetch(&self.transport, metadata).await?;
            Ok::<_, WireError>(methods_of(&pool, |name| services.iter().any(|service| service == name)))
        };
        Ok(self.methods.get_or_try_init(load).await?)
    }

    /// Every method. If reflection is asked, it is with `metadata`.
    pub async fn methods(&self, metadata: &Metadata) -> Result<Vec<Method>, WireError> {
        let method = |method: &MethodDescriptor| Method {
            name: whole_name(method),
            takes_a_stream: method.is_client_streaming(),
            gives_a_stream: method.is_server_streaming(),
        };
        Ok(self.descriptors(metadata).await?.iter().map(method).collect())
    }

    /// Begins a call, and sends its `first` messages. If one of them does not fit, nothing is sent.
    pub async fn call(
        &self,
        method: &Method,
        metadata: &Metadata,
        first: &[Value],
    ) -> Result<Call, WireError> {
        let descriptor = self.descriptors(metadata).await?.iter().find(|it| whole_name(it) == method.name);
        let descriptor =
            descriptor.ok_or_else(|| WireError::Missing(format!("no method `{}`", method.name)))?;
        let encoded = encode_all(descriptor, first)?;
        let raw = self.transport.call(&method.name, metadata).await?;
        encoded.into_iter().for_each(|message| raw.send(message));
        Ok(Call { raw, method: descriptor.clone() })
    }
}

fn encode_all(method: &MethodDescriptor, all: &[Value]) -> Result<Vec<Vec<u8>>, WireError> {
    all.iter().map(|message| messages::encode(&method.input(), message)).collect()
}

impl Call {
    /// Sends further messages.
    pub fn send(&mut self, messages: &[Value]) -> Result<(), WireError> {
        encode_all(&self.method, messages)?.into_iter().for_each(|message| self.raw.send(message));
        Ok(())
    }

    /// Tells the server that no more messages follow.
    pub fn finish_sending(&mut self) {
        self.raw.outgoing = None;
    }

    /// What the server sends next. Nothing is lost if this is cancelled.
    pub async fn next(&mut self) -> Result<Event, WireError> {
        Ok(match self.raw.next().await? {
            Raw::Metadata(headers) => Event::Metadata(messages::metadata(&headers)),
            Raw::Message(bytes) => Event::Message(messages::decode(&self.method.output(), &bytes)?),
            Raw::End(status) => Event::End(messages::status(&status, self.method.parent_pool())),
        })
    }
}
