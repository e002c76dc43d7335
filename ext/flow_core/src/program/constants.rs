//! Constant lookup by Ruby's rules: the lexical scopes, then the innermost one's ancestors, then the top level.

use super::Place;
use super::model::{LexicalId, Namespace, NamespaceId, Program};
use super::value::Value;
use crate::Name;
use crate::syntax::{Kind, Node};

impl Program {
    /// The namespace that holds the constant which a bare `name` means, passing over any that `skip` names.
    pub(super) fn holder_from(&self, lexical: LexicalId, name: Name, skip: Option<NamespaceId>) -> Option<NamespaceId> {
        let holds = |holder: &NamespaceId| {
            self[*holder].constants.get(&name).is_some_and(|value| skip.is_none() || value.namespace() != skip)
        };
        let nesting = std::iter::successors(Some(lexical), |&id| self[id].outer).filter(|&id| id != LexicalId::TOP);
        let inherited = || self.linearize(self[lexical].side.namespace.instances()).into_iter().map(|it| it.namespace);
        let top_level = || Some(NamespaceId::OBJECT).filter(holds);
        nesting.map(|id| self[id].side.namespace).find(holds).or_else(|| inherited().find(holds)).or_else(top_level)
    }

    /// The namespace that holds `parent::name`. Only `Object` itself looks at the top level.
    pub(super) fn holder_under(&self, parent: NamespaceId, name: Name) -> Option<NamespaceId> {
        if self[parent].constants.contains_key(&name) {
            return Some(parent);
        }
        let ancestors = self.linearize(parent.instances()).into_iter().map(|side| side.namespace);
        ancestors.filter(|&id| id != NamespaceId::OBJECT).find(|&id| self[id].constants.contains_key(&name))
    }

    pub fn constant_from(&self, lexical: LexicalId, name: Name) -> Option<&Value> {
        self[self.holder_from(lexical, name, None)?].constants.get(&name)
    }

    pub fn constant_under(&self, parent: NamespaceId, name: Name) -> Option<&Value> {
        self[self.holder_under(parent, name)?].constants.get(&name)
    }

    /// The value of a constant that is written out in full.
    pub fn constant(&self, lexical: LexicalId, node: &Node) -> Option<&Value> {
        let Kind::Const(constant) = &node.kind else { return None };
        match &constant.parent {
            Some(parent) => self.constant_under(self.constant(lexical, parent)?.namespace()?, constant.name),
            None if constant.rooted => self.constant_under(NamespaceId::OBJECT, constant.name),
            None => self.constant_from(lexical, constant.name),
        }
    }

    /// The class or module with this full name.
    pub fn namespace_named(&self, path: &str) -> Option<NamespaceId> {
        self.namespace_under(NamespaceId::OBJECT, path)
    }

    pub fn namespace_under(&self, parent: NamespaceId, path: &str) -> Option<NamespaceId> {
        let mut parts = path.trim_start_matches("::").split("::");
        parts.try_fold(parent, |parent, part| self.constant_under(parent, part.into())?.namespace())
    }

    /// The namespace and those whose names enclose it, ending with `Object`.
    pub fn enclosing(&self, namespace: NamespaceId) -> impl Iterator<Item = NamespaceId> {
        std::iter::successors(Some(namespace), |&id| self[id].parent)
    }

    pub(super) fn add_namespace(&mut self, namespace: Namespace) -> NamespaceId {
        self.namespaces.push(namespace);
        NamespaceId(self.namespaces.len() as u32 - 1)
    }

    pub(super) fn set_constant(&mut self, parent: NamespaceId, name: Name, value: Value) {
        let anonymous = value.namespace().filter(|&id| self[id].name.is_empty());
        if let Some(namespace) = anonymous.filter(|&id| !self.enclosing(parent).any(|outer| outer == id)) {
            let outer = self[parent].name;
            self[namespace].name = if parent == NamespaceId::OBJECT { name } else { format!("{outer}::{name}").into() };
            self[namespace].parent = Some(parent);
        }
        self[parent].constants.insert(name, value);
    }

    /// The namespace `parent::name`, which is made if there is none.
    pub(super) fn child(&mut self, parent: NamespaceId, name: Name) -> NamespaceId {
        self[parent].constants.get(&name).and_then(Value::namespace).unwrap_or_else(|| {
            let namespace = self.add_namespace(Namespace::default());
            self.set_constant(parent, name, namespace.into());
            namespace
        })
    }

    /// Adds a class that no constant holds and no code defines.
    pub fn add_implied_class(
        &mut self,
        name: Name,
        superclass: NamespaceId,
        includes: Vec<NamespaceId>,
    ) -> NamespaceId {
        let class = self.add_namespace(Namespace { name, foreign: true, ..Namespace::default() });
        self.set_superclass(class, superclass);
        self.table_mut(class.instances()).includes = includes;
        class
    }

    /// The same for a class that counts as the app's own, although no constant holds it.
    pub fn add_unnamed_class(
        &mut self,
        name: Name,
        superclass: NamespaceId,
        includes: Vec<NamespaceId>,
        place: Place,
    ) -> NamespaceId {
        let class = self.add_implied_class(name, superclass, includes);
        (self[class].foreign, self[class].is_class, self[class].place) = (false, true, Some(place));
        class
    }

    /// Declares a class or a module of Ruby or a gem.
    pub fn foreign(&mut self, path: &str, superclass: Option<&str>) -> NamespaceId {
        let namespace = path.split("::").fold(NamespaceId::OBJECT, |parent, part| {
            let child = self.child(parent, part.into());
            self[child].foreign = true;
            child
        });
        if let Some(superclass) = superclass {
            let superclass = self.foreign(superclass, None);
            self[superclass].is_class = true;
            self.set_superclass(namespace, superclass);
        }
        namespace
    }
}
