# frozen_string_literal: true

require_relative "lib/codebase_index_flow/version"

Gem::Specification.new do |spec|
  spec.name = "codebase_index_flow"
  spec.version = CodebaseIndexFlow::VERSION
  spec.authors = ["The codebase_index_flow contributors"]
  spec.summary = "Tells what happens when a request arrives at a Rails app, without running the app"
  spec.description = "Reads a Rails app's source, and any output of codebase_index, and lists a request's filters, " \
                     "calls, transactions, writes, jobs and responses in the order they run."
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  patterns = %w[
    Cargo.{lock,toml} {CHANGELOG.md,LICENSE,README.md} docs/*.md exe/* lib/**/*.{rake,rb} sig/**/*.rbs
    ext/*/{Cargo.toml,build.rs,extconf.rb} ext/*/{include,src,stubs}/**/*
  ]
  spec.files = Dir.glob(patterns, base: __dir__).select { |path| File.file?(File.join(__dir__, path)) }
  spec.bindir = "exe"
  spec.executables = ["codebase-index-flow"]
  spec.extensions = ["ext/codebase_index_flow/extconf.rb"]
end
