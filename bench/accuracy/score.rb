# frozen_string_literal: true

# Scores the gem's flows against what record.rb saw.

$LOAD_PATH.unshift(File.expand_path("../../lib", __dir__))
require "codebase_index_flow"
require "json"
require "optparse"
require_relative "scorer"

options = {}
parser = OptionParser.new("Usage: ruby bench/accuracy/score.rb APP RECORDING [options]")
parser.on("--extracted-dir FOLDER", "Also read the output of codebase_index")
parser.on("--misses MEASURE", "List every miss of one measure")

begin
  root, folder = parser.parse(ARGV, into: options)
  abort parser.help unless folder
  paths = Dir.glob("*.json", base: folder).map { |name| File.join(folder, name) }
  abort "#{folder} holds no recording. Run tests that make requests, with record.rb loaded." if paths.empty?

  app = CodebaseIndexFlow::App.load(root:, extracted_dir: options[:"extracted-dir"])
  scorer = Bench::Accuracy::Scorer.new(Bench::Accuracy::Recording.read(paths), app, root)
rescue CodebaseIndexFlow::Error, JSON::ParserError, OptionParser::ParseError => e
  abort e.message
end

if (measure = options[:misses])
  measures = scorer.tally.measures
  abort "Nothing was measured for #{measure}. Use one of: #{measures.join(", ")}." unless measures.include?(measure)
  puts scorer.tally.misses[measure].sort
end
puts scorer.lines
