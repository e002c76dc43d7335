//! How one reading of an app differs from an earlier one, where that is only inside the bodies of methods.
//!
//! Both then have the same classes, methods and blocks, under the same ids.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::facts::Code;
use super::world::World;
use crate::program::{Body, FileId, MethodId, Program};
use crate::syntax::{Def, File, Kind, Node, Param};

#[derive(Default)]
pub(super) struct Edits {
    files: FxHashSet<FileId>,
    methods: FxHashSet<MethodId>,
}

impl Edits {
    /// None if anything else may have changed.
    pub fn between(old: &Program, new: &Program) -> Option<Self> {
        let mut edits = Self::default();
        let mut rewritten = FxHashSet::default();
        (old.file_ids().eq(new.file_ids()) && old.method_ids().eq(new.method_ids())).then_some(())?;
        for id in new.file_ids().filter(|&id| !Arc::ptr_eq(&old[id], &new[id])) {
            rewritten.extend(rewritten_methods(&old[id], &new[id])?.into_iter().map(Arc::as_ptr));
            edits.files.insert(id);
        }
        let is_rewritten =
            |&id: &MethodId| matches!(&new[id].body, Body::Def(def, _) if rewritten.contains(&Arc::as_ptr(def)));
        edits.methods = new.method_ids().filter(is_rewritten).collect();
        edits.methods.iter().all(|&id| !old[id].was_replayed && !new[id].was_replayed).then_some(edits)
    }

    pub fn rewrites(&self, code: Code) -> bool {
        matches!(code, Code::Method(id) if self.methods.contains(&id))
    }

    /// Whether the code stands in an edited file. A lambda is known by its place there.
    pub fn moves(&self, world: &World, code: Code) -> bool {
        world.written(code).is_some_and(|written| self.files.contains(&written.file))
    }
}

/// None if the files differ outside the bodies of methods, or are of a kind that is searched as a whole.
fn rewritten_methods<'a>(old: &File, new: &'a File) -> Option<Vec<&'a Arc<Def>>> {
    let is_searched = new.path.split('/').any(|folder| matches!(folder, "config" | "db"));
    let (old_defs, new_defs) = (outermost_defs(&old.root), outermost_defs(&new.root));
    let pairs = || old_defs.iter().zip(&new_defs);
    let is_same_outside = old.path == new.path
        && old.diagnostics.is_empty()
        && new.diagnostics.is_empty()
        && around(old, &old_defs)? == around(new, &new_defs)?
        && pairs().all(|(was, is)| heading(old, was) == heading(new, is));
    let rewritten = pairs().filter(|(was, is)| old.slice(was.span) != new.slice(is.span)).map(|(_, is)| *is);
    (is_same_outside && !is_searched).then(|| rewritten.collect())
}

/// In the order in which they are written.
fn outermost_defs(root: &Node) -> Vec<&Arc<Def>> {
    let (mut defs, mut waiting) = (vec![], vec![root]);
    while let Some(node) = waiting.pop() {
        match &node.kind {
            Kind::Def(def) => defs.push(def),
            _ => node.each_child(&mut |child| waiting.push(child)),
        }
    }
    defs.sort_by_key(|def| def.span.start);
    defs
}

/// The text before, between and after the definitions.
fn around<'a>(file: &'a File, defs: &[&Arc<Def>]) -> Option<Vec<&'a [u8]>> {
    let starts = std::iter::once(0).chain(defs.iter().map(|def| def.span.end as usize));
    let ends = defs.iter().map(|def| def.span.start as usize).chain([file.bytes.len()]);
    starts.zip(ends).map(|(start, end)| file.bytes.get(start..end)).collect()
}

/// All that decides which calls a method answers.
fn heading<'a>(file: &'a File, def: &Def) -> impl PartialEq + use<'a> {
    let parameter = |param: &Param| (param.kind, param.name, param.default.is_some());
    let receiver = def.receiver.as_ref().map(|receiver| file.slice(receiver.span));
    (receiver, def.name, def.params.iter().map(parameter).collect::<Vec<_>>())
}
