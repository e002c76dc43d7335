# frozen_string_literal: true

# Writes a large Rails app to measure on: ruby bench/generate.rb FOLDER FILES [SEED]

require_relative "large_app"

folder, files, seed = ARGV
files = Integer(files, exception: false)
seed = Integer(seed || 1, exception: false)
abort "Usage: ruby bench/generate.rb FOLDER FILES [SEED]" unless files&.positive? && seed
abort "#{folder} is not empty. Name a new folder." if File.exist?(folder) && !Dir.empty?(folder)

Bench::LargeApp.new(files:, seed:).write(folder)
