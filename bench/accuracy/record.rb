# frozen_string_literal: true

# Records what an app really does in each request that its tests make. Load it before the app, from the app's root:
#
#   RUBYOPT="-r/path/to/bench/accuracy/record.rb" RECORDING=path/to/recording bin/rails test

require_relative "recorder"

folder = File.expand_path(ENV.fetch("RECORDING") { abort "Set RECORDING to the folder that the recording goes in." })
# Bootsnap hands Ruby code that is already compiled, which the recorder would never see.
ENV["DISABLE_BOOTSNAP"] = ENV["DISABLE_SPRING"] = "1"
Bench::Accuracy::Recorder.new(File.realpath(Dir.pwd), folder).start
