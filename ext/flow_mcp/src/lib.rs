//! Serves an app's flows to agents over the Model Context Protocol, on standard input and output.

mod lines;
mod questions;
mod tools;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use flow_core::source::Location;
use flow_core::workers::{self, Interrupt};
use flow_core::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use workspace::Workspace;

const INSTRUCTIONS: &str = "Tells what a Rails app does, from its source as it is on disk now, without running it. \
    flow tells what an entry point does, and why tells how it comes to one effect. callers finds who calls a method \
    or enqueues a job, and reach the entry points that a change there affects. ~ marks a guess.";
const PIPE_BYTES: usize = 1 << 16;

/// Answers until the client closes standard input.
pub fn serve(location: Location) -> Result<()> {
    let stopped = |cause: &dyn std::fmt::Display| {
        Error::Invalid(format!("The MCP server stopped: {cause}. It is meant to be started by an MCP client."))
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|it| stopped(&it))?;
    let outcome = runtime.block_on(async {
        let ((input, reading), (writing, output)) = (tokio::io::duplex(PIPE_BYTES), tokio::io::duplex(PIPE_BYTES));
        tokio::spawn(lines::from_client(input));
        let printing = tokio::spawn(lines::to_client(output));
        let outcome = match Server(Arc::new(Workspace::new(location))).serve((reading, writing)).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|it| stopped(&it)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(stopped(&cause)),
        };
        // The last answers may still be on their way.
        printing.await.ok();
        outcome
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome
}

struct Server(Arc<Workspace>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("codebase-index-flow", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(|tool| (tool.describe)()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::ALL.iter().find(|tool| tool.name == request.name) else {
            let names = tools::ALL.map(|tool| tool.name).join(", ");
            return Err(ErrorData::invalid_params(
                format!("Unknown tool {:?}. Use one of: {names}.", request.name),
                None,
            ));
        };
        let (call, workspace, arguments) = (tool.call, Arc::clone(&self.0), request.arguments.unwrap_or_default());
        let interrupt = Interrupt::default();
        let seen_by_work = interrupt.clone();
        let answer =
            context.ct.run_until_cancelled(off_thread(move || call(arguments, &workspace, &seen_by_work))).await;
        // Work that the client cancelled is still running.
        interrupt.set();
        Ok(match answer.unwrap_or(Err(Error::Interrupted)) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(refusal) => CallToolResult::error(vec![ContentBlock::text(refusal.to_string())]),
        }
        .into())
    }
}

/// The server goes on reading messages meanwhile, and a panic costs one call.
async fn off_thread(work: impl FnOnce() -> Result<String> + Send + 'static) -> Result<String> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    workers::detach(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)).ok())))?;
    receiver.await.ok().flatten().unwrap_or_else(|| {
        Err(Error::Invalid("This could not be answered because of a fault in this tool. Please report it.".into()))
    })
}
