//! Where a controller or a mailer looks for templates, when the app has changed that.

use rustc_hash::FxHashMap;

use super::super::Eval;
use crate::Name;
use crate::name::{is_among, name};
use crate::program::{Body, FileId, Invocation, NamespaceId, Place, Program};
use crate::syntax::{Call, Kind, Node};

pub(super) const ROOT_MACROS: &str = "prepend_view_path append_view_path";

/// A folder of views that a class's body adds.
#[derive(Debug)]
pub(super) struct Root {
    /// As the names of its templates start. None if it is computed, or is not among the files that are read.
    start: Option<Name>,
    is_first: bool,
    place: Place,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Places {
    /// What stands before a name, in the order of the search. That of `app/views` is empty.
    pub roots: Vec<Name>,
    /// The folders in which a bare name is looked for, the nearest first.
    pub prefixes: Vec<Name>,
    /// Its code adds a folder that is known only when it runs.
    pub is_open: bool,
}

impl Root {
    pub(super) fn declared(program: &Program, call: &Invocation) -> Self {
        let written = program[call.place.file].root.call_on_line(call.place.line).and_then(|it| it.args.first());
        let path = call.arg(0).name().map(|path| path.to_string()).or_else(|| path_under_root(written?));
        let start = path.as_deref().and_then(start_of_names);
        Self { start, is_first: call.name == "prepend_view_path", place: call.place }
    }
}

/// `app/themes` for `Rails.root.join("app", "themes")`.
fn path_under_root(node: &Node) -> Option<String> {
    let Call { receiver: Some(receiver), name, args, .. } = node.as_call()? else { return None };
    match name.as_str() {
        "to_s" => path_under_root(receiver),
        "join" if receiver.as_call()?.name == "root" => {
            let parts: Option<Vec<&str>> = args.iter().map(|part| Some(part.literal_name()?.as_str())).collect();
            Some(parts?.join("/"))
        }
        _ => None,
    }
}

fn start_of_names(path: &str) -> Option<Name> {
    let folder = format!("{}/", path.trim_end_matches('/'));
    let under_views = folder.split_once("app/views/").or_else(|| folder.split_once("lib/views/"));
    under_views.map(|(_, rest)| rest).or(folder.starts_with("app/").then_some(&folder)).map(Name::new)
}

/// Works out the places of one class after another, each after its superclass.
#[derive(Default)]
pub(super) struct Finder {
    /// The lines on which each file changes the folders of views.
    changes: FxHashMap<FileId, Vec<u32>>,
}

impl Finder {
    pub(super) fn places_of(&mut self, eval: &Eval, owner: NamespaceId, folder: Option<Name>) -> Places {
        let (program, rails) = (&eval.program, &eval.macros);
        let inherited = program[owner].superclass.and_then(|above| rails.views.places.get(&above));
        let mut places = inherited.cloned().unwrap_or_else(|| Places { roots: vec![name!("")], ..Places::default() });
        let declared = rails.class(owner).map_or(&[][..], |facts| &facts.views.roots);
        for root in declared {
            match root.start {
                Some(start) => places.roots.insert(if root.is_first { 0 } else { places.roots.len() }, start),
                None => places.is_open = true,
            }
        }
        let own_tables = program.linearize(owner.instances());
        for side in own_tables.iter().take_while(|side| Some(side.namespace) != program[owner].superclass) {
            let Some(Place { file, .. }) = program[side.namespace].place else { continue };
            let is_declared = |line: &u32| declared.iter().any(|it| (it.place.file, it.place.line) == (file, *line));
            places.is_open |= !self.changes_in(program, file).iter().all(is_declared);
        }
        match local_prefixes(program, owner, folder) {
            Some(own) => _ = places.prefixes.splice(..0, own),
            None => {
                places.prefixes.splice(..0, folder);
                places.is_open = true;
            }
        }
        places
    }

    fn changes_in(&mut self, program: &Program, file: FileId) -> &[u32] {
        self.changes.entry(file).or_insert_with(|| {
            let mut lines = vec![];
            program[file].root.walk(&mut |node| {
                let call =
                    node.as_call().filter(|it| it.name.ends_with("_view_path") && is_among(ROOT_MACROS, &it.name));
                lines.extend(call.map(|call| call.line));
            });
            lines
        })
    }
}

/// The folders that the class adds to those of its superclass. None if it computes them.
fn local_prefixes(program: &Program, owner: NamespaceId, folder: Option<Name>) -> Option<Vec<Name>> {
    let own = program.find_in(&program.linearize(owner.singleton()), name!("local_prefixes"));
    let Some(Body::Def(def, _)) = own.map(|entry| &program[entry.method].body) else {
        return Some(Vec::from_iter(folder));
    };
    let (mut prefixes, mut is_computed) = (vec![], false);
    def.body.walk(&mut |node| match &node.kind {
        Kind::Str(text) => prefixes.push(*text),
        Kind::Call(call) if call.is_super() || call.name == "controller_path" => prefixes.extend(folder),
        Kind::Call(call) => is_computed |= !is_among("+ << push concat | uniq freeze", &call.name),
        Kind::Interpolated(..) | Kind::Const(_) => is_computed = true,
        _ => {}
    });
    (!is_computed).then_some(prefixes)
}
