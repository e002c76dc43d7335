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

    fn hash_node(&self, node: &Node, hasher: &mut DefaultHasher) {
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
        node.each_child(&mut |child| self.hash_node(child, hasher));
        hasher.write_u8(0);
    }
}

fn hash_params(params: &[Param], hasher: &mut DefaultHasher) {
    params.iter().for_each(|param| (param.kind as u8, param.name.as_str()).hash(hasher));
}
