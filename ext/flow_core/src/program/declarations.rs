//! Notes which file declares which constant before any is replayed, so that the evaluator can load files on
//! demand as Zeitwerk does, and so that no lookup depends on the order of files.

use rustc_hash::FxHashMap;

use super::model::{FileId, NamespaceId, Program};
use super::value::Value;
use crate::Name;
use crate::syntax::{Kind, Node};

/// The files to load before a constant is read.
pub(super) type Autoloads = FxHashMap<(NamespaceId, Name), Vec<FileId>>;

pub(super) fn declare_all(program: &mut Program) -> Autoloads {
    let mut autoloads = Autoloads::default();
    // `class A::B` needs to know what `A` means, so those wait until the plain declarations are in.
    for compact in [false, true] {
        for file in program.file_ids() {
            let tree = program[file].clone();
            let mut pass =
                Pass { program, autoloads: &mut autoloads, file, compact, nesting: vec![NamespaceId::OBJECT] };
            pass.declare(&tree.root);
        }
    }
    for ((_, name), files) in &mut autoloads {
        files.dedup();
        files.sort_by_cached_key(|&file| !squashed(&program[file].path).ends_with(&format!("/{}.rb", squashed(name))));
    }
    autoloads
}

/// An inflection changes only case and underscores, so a path and a name can be compared without them.
fn squashed(text: &str) -> String {
    text.replace("::", "/").replace('_', "").to_lowercase()
}

struct Pass<'a> {
    program: &'a mut Program,
    autoloads: &'a mut Autoloads,
    file: FileId,
    compact: bool,
    nesting: Vec<NamespaceId>,
}

impl Pass<'_> {
    fn declare(&mut self, node: &Node) {
        match &node.kind {
            Kind::Seq(_) | Kind::If(_) | Kind::Begin(_) => node.each_child(&mut |child| self.declare(child)),
            Kind::Namespace(definition) => {
                let Some((parent, name)) = self.place_of(&definition.path) else { return };
                let namespace = self.program.child(parent, name);
                self.program[namespace].is_class |= definition.is_class;
                let statements = definition.body.statements();
                let only_wraps =
                    !statements.is_empty() && statements.iter().all(|it| matches!(it.kind, Kind::Namespace(_)));
                if definition.superclass.is_some() || !only_wraps {
                    self.autoload(parent, name);
                }
                self.nesting.push(namespace);
                self.declare(&definition.body);
                self.nesting.pop();
            }
            Kind::Assign(assign) | Kind::OpAssign(_, assign) => {
                let Some((parent, name)) = self.place_of(&assign.target) else { return };
                self.program[parent].constants.entry(name).or_insert(Value::Unknown);
                self.autoload(parent, name);
            }
            _ => {}
        }
    }

    fn autoload(&mut self, parent: NamespaceId, name: Name) {
        if self.compact {
            self.autoloads.entry((parent, name)).or_default().push(self.file);
        }
    }

    fn place_of(&mut self, path: &Node) -> Option<(NamespaceId, Name)> {
        let Kind::Const(constant) = &path.kind else { return None };
        let parent = match &constant.parent {
            Some(parent) if self.compact => self.resolve(parent)?,
            Some(_) => return None,
            None if constant.rooted => NamespaceId::OBJECT,
            None => *self.nesting.last()?,
        };
        Some((parent, constant.name))
    }

    fn resolve(&mut self, path: &Node) -> Option<NamespaceId> {
        let Kind::Const(constant) = &path.kind else { return None };
        let parent = match &constant.parent {
            Some(parent) => self.resolve(parent)?,
            None if constant.rooted => NamespaceId::OBJECT,
            None => self.scope_holding(constant.name),
        };
        Some(self.program.child(parent, constant.name))
    }

    /// The innermost scope that declares the name, or in whose folder the file's path implies it.
    fn scope_holding(&self, name: Name) -> NamespaceId {
        let holds = |scope: &&NamespaceId| {
            let folder = || squashed(&format!("/{}/{name}/", self.program[**scope].name));
            self.program[**scope].constants.contains_key(&name)
                || squashed(&self.program[self.file].path).contains(&folder())
        };
        *self.nesting[1..].iter().rev().find(holds).unwrap_or(&NamespaceId::OBJECT)
    }
}
