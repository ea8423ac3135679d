//! Types from the server itself, by the reflection service.

use std::collections::BTreeMap;

use prost::Message;
use prost_reflect::DescriptorPool;
use prost_reflect::prost_types::FileDescriptorProto;
use tonic::Code;

use super::Metadata;
use super::transport::{Raw, Transport};
use crate::WireError;

/// Older servers have only the second.
const VERSIONS: [&str; 2] = ["v1", "v1alpha"];
/// The most files that are asked for.
const MAX_FILES: usize = 2000;

/// A question. Just one of its fields is set.
#[derive(Clone, PartialEq, Message)]
struct Request {
    #[prost(string, optional, tag = "3")]
    file_by_filename: Option<String>,
    #[prost(string, optional, tag = "4")]
    file_containing_symbol: Option<String>,
    #[prost(string, optional, tag = "7")]
    list_services: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
struct Response {
    #[prost(message, optional, tag = "4")]
    files: Option<Files>,
    #[prost(message, optional, tag = "6")]
    services: Option<Services>,
}

#[derive(Clone, PartialEq, Message)]
struct Files {
    #[prost(bytes = "vec", repeated, tag = "1")]
    encoded: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
struct Services {
    #[prost(message, repeated, tag = "1")]
    all: Vec<Service>,
}

#[derive(Clone, PartialEq, Message)]
struct Service {
    #[prost(string, tag = "1")]
    name: String,
}

fn unreadable(problem: impl std::fmt::Display) -> WireError {
    WireError::Unsupported(format!(
        "the server's reflection gives no types ({problem}); name its `.proto` files in `protos` under `[grpc]`"
    ))
}

async fn ask(transport: &Transport, metadata: &Metadata, request: Request) -> Result<Response, WireError> {
    for version in VERSIONS {
        let name = format!("grpc.reflection.{version}.ServerReflection/ServerReflectionInfo");
        let mut call = transport.call(&name, metadata).await?;
        call.send(request.encode_to_vec());
        call.outgoing = None;
        loop {
            match call.next().await? {
                Raw::Metadata(_) => {}
                Raw::Message(bytes) => return Response::decode(bytes).map_err(unreadable),
                Raw::End(status) if status.code() == Code::Unimplemented => break,
                Raw::End(status) => {
                    return Err(unreadable(format!("{:?}: {}", status.code(), status.message())));
                }
            }
        }
    }
    Err(unreadable("it is not offered"))
}

/// The types of every service, and the services' names.
pub(super) async fn fetch(
    transport: &Transport,
    metadata: &Metadata,
) -> Result<(DescriptorPool, Vec<String>), WireError> {
    let listed =
        ask(transport, metadata, Request { list_services: Some(String::new()), ..Request::default() })
            .await?;
    let mut services: Vec<_> =
        listed.services.unwrap_or_default().all.into_iter().map(|it| it.name).collect();
    services.retain(|name| !name.starts_with("grpc.reflection."));
    let of_service =
        |name: &String| Request { file_containing_symbol: Some(name.clone()), ..Request::default() };
    let mut questions: Vec<_> = services.iter().map(of_service).collect();
    let (mut files, mut asked) = (BTreeMap::new(), Vec::new());
    while let Some(question) = questions.pop() {
        if question.file_by_filename.as_ref().is_some_and(|name| files.contains_key(name))
            || asked.contains(&question)
        {
            continue;
        } else if asked.len() == MAX_FILES {
            return Err(unreadable(format!("it has more than the limit of {MAX_FILES} files")));
        }
        asked.push(question.clone());
        for encoded in ask(transport, metadata, question).await?.files.unwrap_or_default().encoded {
            let file = FileDescriptorProto::decode(&*encoded).map_err(unreadable)?;
            let of_file =
                |name: &String| Request { file_by_filename: Some(name.clone()), ..Request::default() };
            questions.extend(file.dependency.iter().map(of_file));
            files.insert(file.name().to_owned(), file);
        }
    }
    // It starts with the well-known types, which a server need not send.
    let mut pool = DescriptorPool::global();
    files.retain(|name, _| pool.get_file_by_name(name).is_none());
    pool.add_file_descriptor_protos(files.into_values()).map_err(unreadable)?;
    Ok((pool, services))
}
