//! Which language a template is in, by its extension and by the handlers that the app registers.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Name;
use crate::syntax::{Call, File, Kind, Node};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    Erb,
    Haml,
    Slim,
    Builder,
    Jbuilder,
    Rabl,
    Ruby,
    /// It holds no code.
    Text,
    /// Its code could not be read.
    #[default]
    Unknown,
}

const EXTENSIONS: &[(&str, Language)] = &[
    ("erb mjml", Language::Erb),
    ("haml", Language::Haml),
    ("slim", Language::Slim),
    ("builder", Language::Builder),
    ("jbuilder", Language::Jbuilder),
    ("rabl", Language::Rabl),
    ("ruby arb axlsx jb prawn", Language::Ruby),
    ("raw html css csv js json svg txt xml", Language::Text),
];

#[derive(Clone, Debug, Default)]
pub struct Handler {
    pub language: Language,
    /// The code that the app's handler puts around the template's, each on one line.
    pub(super) before: String,
    pub(super) after: String,
    /// It is only taken for Ruby, and is not if it does not parse.
    pub(super) may_be_other_language: bool,
}

pub struct Handlers {
    by_extension: FxHashMap<Name, Handler>,
    unknown: Handler,
}

const REGISTER: &str = "register_template_handler";

impl Handlers {
    pub fn of(files: &[Arc<File>]) -> Self {
        let mut by_extension = FxHashMap::default();
        for &(extensions, language) in EXTENSIONS {
            by_extension
                .extend(extensions.split(' ').map(|it| (it.into(), Handler { language, ..Handler::default() })));
        }
        let registering: Vec<_> = files.par_iter().filter(|file| mentions(file, REGISTER)).collect();
        for file in registering {
            file.root.walk(&mut |node| {
                if let Some(Call { args, .. }) = node.as_call().filter(|call| call.name == REGISTER)
                    && let Some((handler, extensions)) = args.split_last()
                {
                    for extension in extensions.iter().filter_map(Node::literal_name) {
                        by_extension.entry(extension).or_insert_with(|| registered(file, handler, files));
                    }
                }
            });
        }
        Self { by_extension, unknown: Handler::default() }
    }

    pub fn for_path(&self, path: &str) -> &Handler {
        path.rsplit('.').next().and_then(|extension| self.by_extension.get(&extension.into())).unwrap_or(&self.unknown)
    }
}

fn mentions(file: &File, word: &str) -> bool {
    memchr::memmem::find(&file.bytes, word.as_bytes()).is_some()
}

/// A handler whose `call` ends in a string with the template's source in it says what runs around the template.
fn registered(file: &File, written: &Node, files: &[Arc<File>]) -> Handler {
    let named = match &written.kind {
        Kind::Call(call) if call.name == "new" => call.receiver.as_ref().unwrap_or(written),
        _ => written,
    };
    let definition = files.iter().find_map(|file| Some((&**file, definition_of(named, file)?)));
    let (file, code) = definition.unwrap_or((file, written));
    if file.text(code.span).to_lowercase().contains("erb") {
        return Handler { language: Language::Erb, ..Handler::default() };
    }
    let mut handler = Handler { language: Language::Ruby, may_be_other_language: true, ..Handler::default() };
    code.walk(&mut |node| {
        if let Kind::Interpolated(_, parts) = &node.kind
            && let [before, source, after] = &parts[..]
            && let (Kind::Str(before), Kind::Str(after)) = (&before.kind, &after.kind)
            && file.text(source.span).contains("source")
        {
            (handler.before, handler.after) = (before.replace('\n', ";"), after.replace('\n', ";"));
        }
    });
    handler
}

fn definition_of<'a>(constant: &Node, file: &'a File) -> Option<&'a Node> {
    let Kind::Const(wanted) = &constant.kind else { return None };
    let mut found = None;
    mentions(file, &wanted.name).then_some(())?;
    file.root.walk(&mut |node| {
        if let Kind::Namespace(definition) = &node.kind
            && matches!(&definition.path.kind, Kind::Const(own) if own.name == wanted.name)
        {
            found = Some(node);
        }
    });
    found
}
