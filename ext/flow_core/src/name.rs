//! Interned text: one machine word that is copied, compared and hashed without reading its characters.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

/// A name, a path or a short piece of source. Ordered by its text, so sorting is the same on every run.
#[derive(Clone, Copy)]
pub struct Name(&'static Interned);

/// Never freed.
struct Interned {
    /// Of the text, so that the order of a hash table is the same on every run.
    hash: u64,
    text: Box<str>,
}

/// Several, so that threads seldom wait for one another. They start empty: the large table that an interning
/// library starts with costs a page fault for each of the first few thousand names.
static TABLES: [Mutex<HashTable<Name>>; 64] = [const { Mutex::new(HashTable::new()) }; 64];

impl Name {
    pub fn new(text: &str) -> Self {
        let hash = FxBuildHasher.hash_one(text);
        let mut table = TABLES[(hash >> 32) as usize % TABLES.len()].lock();
        let entry = table.entry(hash, |known| known.0.hash == hash && *known == text, |known| known.0.hash);
        *entry.or_insert_with(|| Self(Box::leak(Box::new(Interned { hash, text: text.into() })))).get()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(&String::from_utf8_lossy(bytes))
    }

    pub fn as_str(self) -> &'static str {
        &self.0.text
    }

    /// `note=` and `[]=`, but not `==`.
    pub fn is_writer(self) -> bool {
        self.ends_with('=') && self.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '[')
    }
}

/// `words` has spaces between them.
pub fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

/// A `Name` for a literal, which is interned only once.
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::Name> = std::sync::LazyLock::new(|| $crate::Name::new($text));
        *NAME
    }};
}

pub(crate) use name;

impl Default for Name {
    fn default() -> Self {
        name!("")
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

impl JsonSchema for Name {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// A name in which `*` stands for any text. A `?` is part of a method's name.
pub type Pattern = wildmatch::WildMatchPattern<'*', '\0'>;
