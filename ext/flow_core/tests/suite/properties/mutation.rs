//! Real Ruby, and damage to its bytes.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use fastrand::Rng;

const PIECES: &str = "end|do|def |class |rescue|(|)|[|]|{|}|\"|'|#{|<<A\n|\n|\r\n|\\|.|&.|::|#|:|/|*|&|,|=|->|%w|?|é|\0|\x1b[2J|\u{feff}|\n__END__\n|\n=begin\n";

pub fn corpus() -> &'static [Vec<u8>] {
    static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let own = || ["examples/checkout/app", "lib"].map(|folder| project.join(folder)).to_vec();
        let folders = env::var_os("PROPERTY_CORPUS").map_or_else(own, |folder| vec![folder.into()]);
        folders.into_iter().flat_map(ruby_files).map(|path| fs::read(path).unwrap()).collect()
    });
    &FILES
}

fn ruby_files(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(&path) else {
        return if path.extension().is_some_and(|it| it == "rb") { vec![path] } else { vec![] };
    };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(ruby_files).collect()
}

pub fn mutate(random: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..5) {
        let mut stretch = || {
            let start = random.usize(..=bytes.len());
            start..bytes.len().min(start + random.usize(..24))
        };
        let (target, other) = (stretch(), stretch());
        let (replaced, new) = match random.u8(..12) {
            0 => (target.start..bytes.len(), vec![]),
            1..3 => (target, vec![]),
            3..6 => (target, bytes[other].to_vec()),
            6..8 => (target.start..target.start, vec![random.u8(..)]),
            _ => (target.start..target.start, random.choice(PIECES.split('|').collect::<Vec<_>>()).unwrap().into()),
        };
        bytes.splice(replaced, new);
    }
    bytes
}
