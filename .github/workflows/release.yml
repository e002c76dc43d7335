name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # Linux builds run in Ruby's own images. Those of Debian 12 make libraries that need glibc 2.36 at most.
  linux:
    needs: test
    name: ${{ matrix.runner }} ${{ matrix.image }}
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        image: [slim-bookworm, alpine]
    env:
      RUBY_VERSIONS: "3.1 3.2 3.3 3.4 4.0"
      IMAGE: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v4
      - name: Build a library for each Ruby, and package them
        run: |
          for ruby in $RUBY_VERSIONS; do
            docker run --rm -v "$PWD:/gem" -w /gem "ruby:$ruby-$IMAGE" sh .github/build-in-image.sh
          done
          docker run --rm -v "$PWD:/gem" -w /gem "ruby:3.4-$IMAGE" rake gem:package
      - name: Install the gem and run it under each Ruby, in an image with no Rust
        run: |
          for ruby in $RUBY_VERSIONS; do
            docker run --rm -v "$PWD:/gem:ro" -w /gem "ruby:$ruby-$IMAGE" sh .github/try-gem.sh
          done
      - uses: actions/upload-artifact@v4
        with:
          name: gem-${{ matrix.runner }}-${{ matrix.image }}
          path: pkg/*.gem

  macos-library:
    needs: test
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
        ruby: ["3.1", "3.2", "3.3", "3.4", "4.0"]
    steps:
      - uses: actions/checkout@v4
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: ${{ matrix.ruby }}
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: rake gem:libraries
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.ruby }}-${{ matrix.runner }}
          path: tmp/platform

  macos:
    needs: macos-library
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
        ruby: ["3.1", "3.2", "3.3", "3.4", "4.0"]
    steps:
      - uses: actions/checkout@v4
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: ${{ matrix.ruby }}
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*-${{ matrix.runner }}
          path: tmp/platform
          merge-multiple: true
      - run: rake gem:package && sh .github/try-gem.sh
      - if: matrix.ruby == '3.4'
        uses: actions/upload-artifact@v4
        with:
          name: gem-${{ matrix.runner }}
          path: pkg/*.gem

  release:
    needs: [linux, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.4"
      - uses: actions/download-artifact@v4
        with:
          pattern: gem-*
          merge-multiple: true
      - run: gem build codebase_index_flow.gemspec
      - name: Attach the gems to a release, if their version is the tag's
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" codebase_index_flow-"${GITHUB_REF_NAME#v}"*.gem --generate-notes
