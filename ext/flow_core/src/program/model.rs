//! The tables that the evaluator fills in and the later stages read.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::value::Value;
use crate::Name;
use crate::document::Diagnostic;
use crate::syntax::{Block, Def, File};

macro_rules! tables {
    ($($id:ident => $table:ident: $row:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub(super) u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Program {
            type Output = $row;

            fn index(&self, id: $id) -> &$row {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $row {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

tables! {
    FileId => files: Arc<File>,
    NamespaceId => namespaces: Namespace,
    MethodId => methods: Method,
    LexicalId => lexicals: Lexical,
    ClosureId => closures: Closure,
    ScopeId => scopes: Scope,
}

#[derive(Debug, Default)]
pub struct Program {
    pub(super) files: Vec<Arc<File>>,
    pub(super) namespaces: Vec<Namespace>,
    pub(super) methods: Vec<Method>,
    pub(super) lexicals: Vec<Lexical>,
    pub(super) closures: Vec<Closure>,
    pub(super) scopes: Vec<Scope>,
    /// How many of `files` are real. The rest are strings given to `class_eval`.
    pub(super) real_files: usize,
    /// The names of constants that are set under a condition which could not be decided.
    pub doubtful_constants: FxHashSet<Name>,
    /// Each object of an app's class that is made with arguments while classes load.
    pub constructions: Vec<(NamespaceId, Vec<Value>)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl NamespaceId {
    pub const OBJECT: Self = Self(0);
}

impl LexicalId {
    pub const TOP: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
}

/// A method table: that of a namespace's instances, or that of the namespace itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Side {
    pub namespace: NamespaceId,
    pub singleton: bool,
}

impl Side {
    /// What stands between the class and a method's name: `Order#ship`, `Order.open`.
    pub fn sign(self) -> char {
        if self.singleton { '.' } else { '#' }
    }
}

impl NamespaceId {
    pub fn instances(self) -> Side {
        Side { namespace: self, singleton: false }
    }

    pub fn singleton(self) -> Side {
        Side { namespace: self, singleton: true }
    }
}

/// A class or a module.
#[derive(Debug, Default)]
pub struct Namespace {
    /// In full. Empty until an anonymous class is given to a constant.
    pub name: Name,
    pub parent: Option<NamespaceId>,
    pub is_class: bool,
    pub superclass: Option<NamespaceId>,
    /// Where the app defines it. None for Ruby's, a gem's, and a module that only a folder implies.
    pub place: Option<Place>,
    /// Belongs to Ruby or a gem, even if the app reopens it.
    pub foreign: bool,
    /// A stub defines it in place of a gem.
    pub is_stub: bool,
    pub constants: FxHashMap<Name, Value>,
    /// Instance and class variables, and class attributes, as the class bodies left them.
    pub variables: FxHashMap<Name, Value>,
    /// The members of a `Struct` or a `Data`.
    pub members: Vec<Name>,
    /// It defines methods whose names could not be worked out.
    pub has_unknown_methods: bool,
    /// It mixes in a module that could not be worked out.
    pub has_unknown_mixins: bool,
    /// The modules that it mixes in whose code was not read, or that could not be worked out.
    pub outside_mixins: Vec<(Value, Place)>,
    /// Some of its methods have `WILDCARD` in their names.
    pub(super) has_partial_names: bool,
    pub(super) tables: [Table; 2],
    /// The module that holds what macros generate, so that the app's own methods can call `super`.
    pub(super) generated: Option<NamespaceId>,
}

#[derive(Debug, Default)]
pub struct Table {
    pub methods: IndexMap<Name, Entry, FxBuildHasher>,
    pub includes: Vec<NamespaceId>,
    pub prepends: Vec<NamespaceId>,
}

/// An alias is a second entry for the same method.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub method: MethodId,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

#[derive(Debug)]
pub struct Method {
    pub name: Name,
    pub owner: Side,
    pub place: Place,
    pub body: Body,
    /// It replaces another definition only under a condition that could not be decided.
    pub has_rival: bool,
    /// Some of its body was replayed, so the classes and their methods may depend on it.
    pub was_replayed: bool,
}

#[derive(Clone, Debug)]
pub enum Body {
    Def(Arc<Def>, LexicalId),
    /// `define_method`, or a macro's block.
    Block(ClosureId),
    Reader(Storage),
    Writer(Storage),
    /// Calls `method` on what `to` gives: a method, an instance variable, a constant or `self`.
    Delegate {
        to: Name,
        method: Name,
        /// It does nothing if there is nothing to call.
        allows_nil: bool,
    },
    /// An alias of a method that the app does not define.
    Foreign(Name),
    /// Its meaning is the macro handler's, which knows it by its `MethodId`.
    Macro,
    Undefined,
}

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    /// An instance variable of the receiver.
    Instance(Name),
    /// One of a namespace's `variables`, which a subclass inherits and may set for itself.
    Shared(NamespaceId, Name),
}

/// One level of `Module.nesting`.
#[derive(Debug)]
pub struct Lexical {
    pub side: Side,
    pub outer: Option<LexicalId>,
}

/// Local variables.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub locals: Vec<(Name, Value)>,
    pub outer: Option<ScopeId>,
}

/// A block or a lambda that a class body made.
#[derive(Debug)]
pub struct Closure {
    pub block: Arc<Block>,
    pub frame: Frame,
}

/// Where code runs.
#[derive(Clone, Debug)]
pub struct Frame {
    pub file: FileId,
    pub lexical: LexicalId,
    pub scope: ScopeId,
    pub self_value: Value,
    /// Where `def` defines.
    pub(super) definee: Side,
    pub(super) visibility: Visibility,
    pub(super) module_function: bool,
    pub method: Option<MethodId>,
    pub(super) args: Arc<[Value]>,
    pub(super) block: Option<ClosureId>,
}

impl Closure {
    pub fn place(&self) -> Place {
        Place { file: self.frame.file, line: self.block.line }
    }
}

impl Namespace {
    /// The app or a stub defines it, and it is not a reopened class of Ruby or a gem.
    pub fn is_app(&self) -> bool {
        self.place.is_some() && !self.foreign
    }

    /// The app itself defines it.
    pub fn is_own(&self) -> bool {
        self.is_app() && !self.is_stub
    }
}

impl Program {
    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.real_files as u32).map(FileId)
    }

    pub fn namespace_ids(&self) -> impl Iterator<Item = NamespaceId> + use<> {
        (0..self.namespaces.len() as u32).map(NamespaceId)
    }

    pub fn method_ids(&self) -> impl Iterator<Item = MethodId> + use<> {
        (0..self.methods.len() as u32).map(MethodId)
    }

    pub fn file_at(&self, path: &str) -> Option<FileId> {
        let real = &self.files[..self.real_files];
        real.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| FileId(index as u32))
    }

    /// The code is a string given to `class_eval`, so its text is in no file.
    pub fn is_evaluated_string(&self, file: FileId) -> bool {
        file.index() >= self.real_files
    }

    pub fn table(&self, side: Side) -> &Table {
        &self[side.namespace].tables[usize::from(side.singleton)]
    }

    pub(super) fn table_mut(&mut self, side: Side) -> &mut Table {
        &mut self[side.namespace].tables[usize::from(side.singleton)]
    }

    /// The class and each class above it, up to but without `Object`.
    pub fn superclasses(&self, class: NamespaceId) -> impl Iterator<Item = NamespaceId> {
        std::iter::successors(Some(class), |&class| self[class].superclass).filter(|&id| id != NamespaceId::OBJECT)
    }

    /// Whether the class is the named one or descends from it.
    pub fn inherits(&self, class: NamespaceId, name: &str) -> bool {
        self.superclasses(class).any(|class| self[class].name == name)
    }

    pub fn local(&self, scope: ScopeId, name: Name) -> Option<&Value> {
        let mut scopes = std::iter::successors(Some(scope), |&scope| self[scope].outer);
        scopes.find_map(|scope| self[scope].locals.iter().find(|(known, _)| *known == name)).map(|(_, value)| value)
    }

    /// A class attribute or a class variable as `class` sees it.
    pub fn shared_value(&self, class: NamespaceId, holder: NamespaceId, name: Name) -> Option<&Value> {
        self.superclasses(class).chain([holder]).find_map(|class| self[class].variables.get(&name))
    }

    pub fn diagnose(&mut self, kind: &str, message: String, place: Place) {
        let diagnostic = Diagnostic::new(kind, message).at(self[place.file].path, place.line);
        self.diagnostics.push(diagnostic);
    }
}
