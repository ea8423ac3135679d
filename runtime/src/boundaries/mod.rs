//! The ways in which a step reaches the app. Each boundary has one module, with its driver and its state.
//!
//! This file is where the runner meets them. Its matches and patterns name every case, so that the compiler
//! asks what a new boundary does at each point.

pub(crate) mod browser;
pub(crate) mod command;
pub(crate) mod files;
pub(crate) mod grpc;
pub(crate) mod http;
mod listening;
pub(crate) mod sinks;
pub(crate) mod stores;

use yardstick_suite::{Action, Actor, FurtherAction, Step, Test};

use crate::binding::Reply;
use crate::context::Context;
use crate::{Failure, Runner, StepRun, TestRun};

/// What each boundary remembers between steps. What lives as long as an instance, such as a sink's server,
/// is in [`Instance`](crate::Instance).
#[derive(Debug, Default)]
pub(crate) struct Boundaries {
    pub http: http::Http,
    pub grpc: grpc::Grpc,
    pub browser: browser::Browsing,
    pub stores: stores::Stores,
    pub mailbox: sinks::Mailbox,
}

impl Runner<'_> {
    /// Does what must come before `step`, such as signing in, unless that is done already.
    pub(crate) async fn prepare(
        &mut self,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<(), Failure> {
        match step.action {
            _ if step.further().is_some() && step.has_actor() => self.sign_in(actor, run).await?,
            _ if step.further().is_some() => self.context.learn_the_clock().await,
            Action::Request(_) => self.sign_in(actor, run).await?,
            Action::Browser(_) => Box::pin(self.sign_in_browser(actor, run)).await?,
            Action::Command(_) => self.context.learn_the_clock().await,
            Action::Query { .. } | Action::Received(_) | Action::Reply(_) => {}
        }
        Ok(())
    }
}

impl Boundaries {
    /// Hands `step` to its boundary once, as `actor`.
    pub async fn drive(
        &mut self,
        context: &mut Context<'_>,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        if let Some(action) = step.further() {
            return Box::pin(self.drive_further(context, step, action, actor, run)).await;
        }
        match &step.action {
            Action::Request(request) => self.http.request(context, step, request, actor, run).await,
            Action::Query { store, query } => stores::read(context, store, query, actor, run).await,
            Action::Browser(gesture) => {
                let moved = context.moved_goto(step, gesture, actor);
                Box::pin(self.browser.act(context, step, moved.as_ref().unwrap_or(gesture), actor, run)).await
            }
            Action::Received(received) => {
                Box::pin(self.mailbox.receive(context, step, received.into(), actor, run)).await
            }
            Action::Reply(reply) => self.mailbox.set_reply(context, reply, actor),
            Action::Command(invocation) => Box::pin(command::run(context, step, invocation, actor)).await,
        }
    }

    async fn drive_further(
        &mut self,
        context: &mut Context<'_>,
        step: &Step,
        action: &FurtherAction,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        match action {
            FurtherAction::Grpc(call) => self.grpc.call(context, (step, call), actor, run).await,
            FurtherAction::WebSocket(turn) => self.http.websocket(context, (step, turn), actor, run).await,
            FurtherAction::Publish(message) => sinks::publish(context, (step, message), actor, run).await,
            FurtherAction::Queued(read) => self.mailbox.receive(context, step, read.into(), actor, run).await,
            FurtherAction::Files(pattern) => files::read(context, (step, pattern), actor, run).await,
            _ => Err(Failure::Invalid("this kind of step has no driver".into())),
        }
    }

    /// Called before the first step of a test.
    pub async fn begin_test(&mut self, context: &Context<'_>, test: &Test) {
        let Boundaries { http: _, grpc: _, browser: _, stores: _, mailbox } = self;
        mailbox.begin_test(context, test).await;
    }

    /// Called after the last step of a test, before it is judged and cleaned up.
    pub async fn end_steps(&mut self, context: &Context<'_>, test: &Test, run: &mut TestRun) {
        let Boundaries { http: _, grpc: _, browser: _, stores: _, mailbox } = self;
        mailbox.end_steps(context, test, run).await;
    }

    /// Called after a test's clean-up, to forget what the next test must not see.
    pub async fn end_test(&mut self, context: &Context<'_>, run: &mut TestRun) {
        let Boundaries { http, grpc, browser, stores, mailbox: _ } = self;
        run.witnessed = browser.end_test().await;
        http.close_streams().await;
        http.end_test(context);
        grpc.end_test();
        stores.end_test();
    }

    /// Called when a runner is done, to close what dropping it would not close in good order.
    pub async fn close(&mut self) {
        let Boundaries { http: _, grpc: _, browser, stores: _, mailbox: _ } = self;
        browser.close().await;
    }
}
