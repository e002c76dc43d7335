//! The methods of arrays and hashes that macros use on their arguments.

use super::{Evaluator, Invocation, Macros};
use crate::program::Value;

impl<M: Macros> Evaluator<M> {
    pub(super) fn collection_call(&mut self, call: &Invocation) -> Option<Value> {
        let items = match &call.receiver {
            Value::Array(_) => call.receiver.items(),
            Value::Hash(_) => {
                call.receiver.pairs().into_iter().map(|(key, value)| Value::array([key, value])).collect()
            }
            // What such a loop would declare cannot be known, but that it declares something can.
            Value::Unknown | Value::Foreign(_) if call.name.starts_with("each") => {
                return call.block.map(|block| self.call_block(block, None, &[Value::Unknown]));
            }
            _ => return None,
        };
        self.spend(cost(call, items.len()), call.place).ok()?;
        let own = if call.receiver.is_hash() { self.hash_call(call) } else { self.array_call(call, items.clone()) };
        own.or_else(|| self.enumerable_call(call, items))
    }

    fn array_call(&mut self, call: &Invocation, mut items: Vec<Value>) -> Option<Value> {
        let array = &call.receiver;
        let others = || call.args.first().filter(|it| it.is_known()).map(Value::items);
        let changed = match call.name.as_str() {
            "<<" | "push" | "append" | "add" => {
                items.extend(call.args.iter().cloned());
                array.clone()
            }
            "concat" => {
                items.extend(call.arg(0).items());
                array.clone()
            }
            "unshift" | "prepend" => {
                items.splice(..0, call.args.iter().cloned());
                array.clone()
            }
            "flatten!" => {
                items = array.flattened();
                array.clone()
            }
            "pop" => items.pop().unwrap_or(Value::Nil),
            "shift" if items.is_empty() => Value::Nil,
            "shift" => items.remove(0),
            "extract_options!" => items.pop_if(|last| last.is_hash()).unwrap_or_else(|| Value::hash([])),
            "[]" | "at" => {
                let Value::Int(index) = call.arg(0) else { return None };
                let index = if index < 0 { index + items.len() as i64 } else { index };
                return Some(
                    usize::try_from(index).ok().and_then(|index| items.get(index).cloned()).unwrap_or(Value::Nil),
                );
            }
            "+" => return Some(Value::array(items.into_iter().chain(others()?))),
            "|" => return Some(distinct(items.into_iter().chain(others()?))),
            "-" | "&" | "excluding" | "without" => {
                let others = Value::array(call.args.iter().cloned()).flattened();
                let kept = |item: Value| Some((holds(&others, &item)? == (call.name == "&")).then_some(item));
                return Some(Value::array(
                    items.into_iter().map(kept).collect::<Option<Vec<_>>>()?.into_iter().flatten(),
                ));
            }
            "flatten" => return Some(Value::array(array.flattened())),
            "compact" => return Some(Value::array(items.into_iter().filter(|item| !matches!(item, Value::Nil)))),
            "uniq" | "to_set" => return Some(distinct(items)),
            "dup" | "clone" | "sort" => return Some(Value::array(items)),
            "include?" => return holds(&items, &call.arg(0)).map(Value::Bool),
            "join" => {
                let parts: Option<Vec<&str>> = items.iter().map(|item| Some(self.text_of(item)?.as_str())).collect();
                return Some(Value::joined(&parts?, &call.arg(0).name().unwrap_or_default()));
            }
            _ => return None,
        };
        array.replace_items(items);
        Some(changed)
    }

    fn hash_call(&mut self, call: &Invocation) -> Option<Value> {
        let (hash, pairs) = (&call.receiver, call.receiver.pairs());
        let key = call.arg(0);
        let position = pairs.iter().position(|(known, _)| known.equals(&key) == Some(true));
        let found = position
            .map(|position| pairs[position].1.clone())
            .or((hash.has_unknown_keys() || !key.is_known()).then_some(Value::Unknown));
        let given =
            || call.args.iter().flat_map(|it| if it.is_known() { it.pairs() } else { vec![Default::default()] });
        Some(match call.name.as_str() {
            "[]" => found.unwrap_or(Value::Nil),
            "fetch" => found.or_else(|| Some(self.call_block(call.block?, None, &call.args))).unwrap_or(call.arg(1)),
            "key?" | "has_key?" | "include?" if position.is_some() || found.is_none() => Value::Bool(found.is_some()),
            "delete" => {
                if let (Value::Hash(pairs), Some(position)) = (hash, position) {
                    pairs.write().remove(position);
                }
                found.unwrap_or(Value::Nil)
            }
            "[]=" | "store" => {
                hash.store(key, call.arg(1));
                call.arg(1)
            }
            "merge" => Value::hash(pairs.into_iter().chain(given())),
            "reverse_merge" | "with_defaults" => Value::hash(given().chain(pairs)),
            "merge!" | "update" | "reverse_merge!" => {
                let kept = if call.name == "reverse_merge!" { pairs } else { vec![] };
                given().chain(kept).for_each(|(key, value)| hash.store(key, value));
                hash.clone()
            }
            "slice" | "except" => {
                let keys = call.positional();
                Value::hash(
                    pairs
                        .into_iter()
                        .filter(|(key, _)| holds(&keys, key).is_none_or(|held| held == (call.name == "slice"))),
                )
            }
            "compact" => Value::hash(pairs.into_iter().filter(|(_, value)| !matches!(value, Value::Nil))),
            "keys" => Value::array(pairs.into_iter().map(|(key, _)| key)),
            "values" => Value::array(pairs.into_iter().map(|(_, value)| value)),
            "each_key" | "each_value" => {
                let items = pairs.into_iter().map(|(key, value)| if call.name == "each_key" { key } else { value });
                self.enumerable_call(&Invocation { name: "each".into(), ..call.clone() }, items.collect())?
            }
            "dup" | "clone" | "to_h" | "symbolize_keys" | "with_indifferent_access" | "assert_valid_keys"
                if call.block.is_none() =>
            {
                Value::hash(pairs)
            }
            _ => return None,
        })
    }

    fn enumerable_call(&mut self, call: &Invocation, items: Vec<Value>) -> Option<Value> {
        let Some(block) = call.block else {
            return Some(match call.name.as_str() {
                "to_a" | "each" => Value::array(items),
                "to_h" => to_hash(&items),
                "first" if call.args.is_empty() => items.first().cloned().unwrap_or(Value::Nil),
                "last" if call.args.is_empty() => items.last().cloned().unwrap_or(Value::Nil),
                "reverse" => Value::array(items.into_iter().rev()),
                "size" | "length" | "count" => Value::Int(items.len() as i64),
                "empty?" => Value::Bool(items.is_empty()),
                "any?" if call.args.is_empty() => Value::Bool(items.iter().any(|item| item.truth() != Some(false))),
                _ => return None,
            });
        };
        let name = call.name.as_str();
        let second = |index: usize| match name {
            "each_with_index" => Some(Value::Int(index as i64)),
            "each_with_object" => Some(call.arg(0)),
            _ => None,
        };
        let run = |(index, item): (usize, &Value)| {
            self.call_block(block, None, &[Some(item.clone()), second(index)].into_iter().flatten().collect::<Vec<_>>())
        };
        let results: Vec<Value> = items.iter().enumerate().map(run).collect();
        Some(match name {
            "each" | "each_pair" | "each_with_index" => call.receiver.clone(),
            "each_with_object" => call.arg(0),
            "map" | "collect" => Value::array(results),
            "map!" | "collect!" => {
                call.receiver.replace_items(results);
                call.receiver.clone()
            }
            "flat_map" => Value::array(results.iter().flat_map(Value::items)),
            "to_h" => to_hash(&results),
            "index_by" => Value::hash(results.into_iter().zip(items)),
            "index_with" => Value::hash(items.into_iter().zip(results)),
            "select" | "filter" | "reject" => {
                let truths: Vec<bool> = results.iter().map(Value::truth).collect::<Option<_>>()?;
                let kept: Vec<_> = items
                    .into_iter()
                    .zip(truths)
                    .filter(|(_, truth)| *truth != (name == "reject"))
                    .map(|it| it.0)
                    .collect();
                if call.receiver.is_hash() { to_hash(&kept) } else { Value::array(kept) }
            }
            _ => Value::Unknown,
        })
    }
}

/// In steps. Some methods compare every item with every other.
fn cost(call: &Invocation, items: usize) -> usize {
    let compares = match call.name.as_str() {
        "-" | "&" | "|" | "excluding" | "without" | "uniq" | "to_set" | "to_h" | "index_by" | "index_with" => true,
        "dup" | "clone" | "slice" | "except" | "compact" | "select" | "reject" | "update" => call.receiver.is_hash(),
        name => name.contains("merge"),
    };
    let all = items + call.args.iter().map(Value::item_count).sum::<usize>();
    items / 16 + if compares { all * all / 256 } else { 0 }
}

/// None when it cannot be told.
fn holds(items: &[Value], wanted: &Value) -> Option<bool> {
    let matches = || items.iter().map(|item| item.equals(wanted));
    if matches().any(|it| it == Some(true)) { Some(true) } else { matches().all(|it| it.is_some()).then_some(false) }
}

fn distinct(items: impl IntoIterator<Item = Value>) -> Value {
    let mut kept = vec![];
    for item in items {
        if holds(&kept, &item) != Some(true) {
            kept.push(item);
        }
    }
    Value::array(kept)
}

fn to_hash(pairs: &[Value]) -> Value {
    let part = |pair: &Value, index: usize| pair.items().get(index).cloned().unwrap_or_default();
    Value::hash(pairs.iter().map(|pair| (part(pair, 0), part(pair, 1))))
}
