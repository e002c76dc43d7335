//! Tells code that was edited from code that was only moved, commented or laid out anew.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::{File, Kind, Node, Param};

impl File {
    pub fn fingerprint(&self, node: &Node) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash_node(node, &mut hasher);
        hasher.finish()
    }

    /// The smallest node here, and the one in its place in the other file, outside of which the two are the same code.
    pub fn difference<'a>(&self, own: &'a Node, other_file: &Self, other: &'a Node) -> (&'a Node, &'a Node) {
        let parts = |file: &Self, node: &'a Node| {
            let (mut hasher, mut children) = (DefaultHasher::new(), vec![]);
            file.hash_without_children(node, &mut hasher);
            node.each_child(&mut |child| children.push(child));
            ((hasher.finish(), children.len()), children)
        };
        let ((own_head, own_children), (other_head, other_children)) = (parts(self, own), parts(other_file, other));
        let pairs = own_children.into_iter().zip(other_children);
        let mut differing = pairs.filter(|(own, other)| self.fingerprint(own) != other_file.fingerprint(other));
        match (own_head == other_head, differing.next(), differing.next()) {
            // A literal says little without its key, or without what it is given to.
            (true, Some((inner, _)), None)
                if is_literal(inner) && !matches!(own.kind, Kind::Seq(_) | Kind::Def(_) | Kind::If(_)) =>
            {
                (own, other)
            }
            (true, Some((inner, other_inner)), None) => self.difference(inner, other_file, other_inner),
            _ => (own, other),
        }
    }

    fn hash_node(&self, node: &Node, hasher: &mut DefaultHasher) {
        self.hash_without_children(node, hasher);
        node.each_child(&mut |child| self.hash_node(child, hasher));
        hasher.write_u8(0);
    }

    fn hash_without_children(&self, node: &Node, hasher: &mut DefaultHasher) {
        discriminant(&node.kind).hash(hasher);
        match &node.kind {
            Kind::Bool(value) => value.hash(hasher),
            Kind::Int(value) => value.hash(hasher),
            Kind::Str(name) | Kind::Sym(name) | Kind::OpAssign(name, _) => name.as_str().hash(hasher),
            Kind::Var(var) => var.name.as_str().hash(hasher),
            Kind::Const(constant) => constant.name.as_str().hash(hasher),
            Kind::Call(call) => {
                (call.name.as_str(), call.form as u8, call.args.len()).hash(hasher);
                call.block.iter().for_each(|block| hash_params(&block.params, hasher));
            }
            Kind::Lambda(block) => hash_params(&block.params, hasher),
            Kind::Def(def) => hash_params(&def.params, hasher),
            Kind::If(branch) => branch.unless.hash(hasher),
            Kind::Loop(repeat) => discriminant(&repeat.form).hash(hasher),
            Kind::Jump(jump, _) => jump.hash(hasher),
            // The tree does not hold all that these say.
            Kind::Regex(_) | Kind::Opaque | Kind::Range(_) | Kind::Pattern(_) | Kind::Alias(..) | Kind::Undef(_) => {
                self.slice(node.span).hash(hasher)
            }
            _ => {}
        }
    }
}

fn hash_params(params: &[Param], hasher: &mut DefaultHasher) {
    params.iter().for_each(|param| (param.kind as u8, param.name.as_str()).hash(hasher));
}

fn is_literal(node: &Node) -> bool {
    matches!(node.kind, Kind::Nil | Kind::Bool(_) | Kind::Int(_) | Kind::Str(_) | Kind::Sym(_))
}
