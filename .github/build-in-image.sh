#!/bin/sh
# Builds the library for the Ruby of this image. Rust and its build are kept under tmp/ for the next image.
set -eu

if command -v apk >/dev/null; then
  apk add --no-cache build-base clang-dev curl
else
  apt-get update
  apt-get install --yes --no-install-recommends ca-certificates curl gcc libc6-dev libclang-dev make
fi

export CARGO_HOME="$PWD/tmp/cargo" RUSTUP_HOME="$PWD/tmp/rustup" PATH="$PWD/tmp/cargo/bin:$PATH"
command -v cargo >/dev/null || curl -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal --default-toolchain 1.95

# Every image has its Ruby at the same path, so Cargo would not see that it is another.
cargo clean --release --package rb-sys
rake gem:libraries
