//! The client of a build that has no gRPC.

#![allow(missing_docs, reason = "the real client has the documentation")]

use std::path::PathBuf;

use serde_json::Value;

use super::{Event, Metadata, Method, Settings};
use crate::WireError;

#[derive(Debug)]
pub struct Client(Settings);

#[derive(Debug)]
pub struct Call(std::convert::Infallible);

pub fn method_names(_: &[PathBuf], _: &[PathBuf]) -> Result<Vec<String>, WireError> {
    Err(WireError::not_built("grpc"))
}

impl Client {
    pub fn new(settings: Settings) -> Client {
        Client(settings)
    }

    pub fn settings(&self) -> &Settings {
        &self.0
    }

    pub async fn ping(&self) -> Result<(), WireError> {
        Err(WireError::not_built("grpc"))
    }

    pub async fn methods(&self, _: &Metadata) -> Result<Vec<Method>, WireError> {
        Err(WireError::not_built("grpc"))
    }

    pub async fn call(&self, _: &Method, _: &Metadata, _: &[Value]) -> Result<Call, WireError> {
        Err(WireError::not_built("grpc"))
    }
}

impl Call {
    pub fn send(&mut self, _: &[Value]) -> Result<(), WireError> {
        match self.0 {}
    }

    pub fn finish_sending(&mut self) {}

    pub async fn next(&mut self) -> Result<Event, WireError> {
        match self.0 {}
    }
}
