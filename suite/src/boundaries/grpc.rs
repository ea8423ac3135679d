//! The `grpc` step, and the settings under `[grpc]`.

use std::path::{Path, PathBuf};

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::http::named_pairs;
use crate::boundaries::streams::{Listening, refuse_repeating};
use crate::boundaries::{StepKind, StepSource};
use crate::config::setting;
use crate::facts::{Facts, Subject, Traits};
use crate::spec::ActionSpec;
use crate::step_reader::StepReader;
use crate::{Data, FurtherAction, Node, Step, SuiteError, Text};

pub(crate) const GRPC: StepKind = StepKind {
    verbs: &["grpc"],
    read: read_call,
    read_spec: |verb, map| {
        Ok(ActionSpec::Grpc {
            method: map.get(verb)?,
            message: map.get("message")?,
            messages: map.get("messages")?,
            metadata: map.get("metadata")?,
            receive: map.get("receive")?,
            quiet: map.get("quiet")?,
        })
    },
};

/// A step that calls a gRPC method, or goes on with a call that an earlier step left open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GrpcCall {
    /// The method's whole name, such as `shop.Orders/Create`.
    pub method: String,
    /// What it sends. `None` if it names no message.
    pub messages: Option<Vec<Data>>,
    /// Metadata that is sent besides the identity's.
    pub metadata: Vec<(Text, Text)>,
    /// What it takes from a stream that it leaves open. `None` if it reads to the end.
    pub listening: Option<Listening>,
}

fn read_call(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields_of_repeatable(&["message", "messages", "metadata", "receive", "quiet"])?;
    let node = fields.required("grpc")?;
    let method = node.words("the method")?.trim_start_matches('/');
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    if !method.split_once('/').is_some_and(|(service, own)| is_name(service) && is_name(own)) {
        return Err(node
            .error(format!("`{method}` is not the name of a gRPC method"))
            .help("write the package, the service and the method, as in `shop.Orders/Create`"));
    }
    let messages = match fields.one_of(&["message", "messages"])? {
        Some(("messages", list)) => Some(list.list()?.iter().map(Data::parse).collect::<Result<_, _>>()?),
        Some((_, only)) => Some(vec![Data::parse(only)?]),
        None => None,
    };
    let listening = Listening::parse(fields, "receive")?;
    if listening.is_some() && messages.is_some() {
        refuse_repeating(fields)?;
    }
    let call = GrpcCall {
        method: method.to_owned(),
        messages,
        metadata: named_pairs(fields, "metadata")?,
        listening,
    };
    Ok(vec![reader.step(
        fields,
        FurtherAction::Grpc(call).into_action(),
        format!("grpc {method}"),
        source.actor,
    )?])
}

impl GrpcCall {
    /// The method's name without its service's.
    fn own_name(&self) -> &str {
        self.method.rsplit('/').next().unwrap_or("")
    }
}

impl Facts for GrpcCall {
    fn traits(&self) -> Traits {
        Traits::REQUEST
    }

    fn is_read(&self, vocabulary: &Vocabulary) -> bool {
        (self.listening.is_some() && self.messages.is_none()) || vocabulary.is_grpc_read(self.own_name())
    }

    fn subject(&self) -> Option<Subject<'_>> {
        // `Orders/Create` is about orders, and `Shop/CreateOrder` too.
        let is_one_word = yardstick_vocabulary::words(self.own_name()).len() == 1;
        let service = self.method.split('/').next()?.rsplit('.').next()?;
        Some(if is_one_word {
            Subject::Collection(service.strip_suffix("Service").unwrap_or(service))
        } else {
            Subject::Procedure(self.own_name())
        })
    }

    fn texts(&self) -> Vec<&Text> {
        let metadata = self.metadata.iter().flat_map(|(name, value)| [name, value]);
        self.messages.iter().flatten().flat_map(Data::texts).chain(metadata).collect()
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        self.messages.iter().flatten().flat_map(Data::named_values).collect()
    }

    fn files(&self) -> Vec<&Path> {
        vec![]
    }
}

/// The settings under `[grpc]`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GrpcSettings {
    /// The server's address, if it is not the base URL.
    pub url: Option<Text>,
    /// `.proto` files or folders of them, from the suite's folder. With none, the server is asked by reflection.
    pub protos: Vec<PathBuf>,
    /// The folders in which their imports are looked for.
    pub includes: Vec<PathBuf>,
}

impl GrpcSettings {
    pub(crate) fn parse(node: &Node) -> Result<Self, SuiteError> {
        let fields = node.fields("`[grpc]`", &["url", "protos", "includes"])?;
        let url = fields.optional("url", |node| setting(Text::parse(node)?))?;
        if let Some(url) = &url
            && !["http://", "https://", "${"].iter().any(|start| url.source.starts_with(start))
        {
            return Err(url
                .at
                .error("this is no gRPC URL")
                .help("start it with `http://`, or for TLS with `https://`"));
        }
        let paths = |key| -> Result<Vec<_>, SuiteError> {
            let nodes = fields.get(key).map_or(&[][..], Node::one_or_many);
            nodes.iter().map(|node| node.words("the path").map(PathBuf::from)).collect()
        };
        Ok(GrpcSettings { url, protos: paths("protos")?, includes: paths("includes")? })
    }
}
