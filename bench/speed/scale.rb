# frozen_string_literal: true

require_relative "../large_app"
require_relative "commands"

module Bench
  module Speed
    # The measurements of two generated apps, one ten times the size of the other.
    class Scale
      include Commands

      def initialize(files, folder, runs)
        @runs = runs
        @small, @large = [files / 10, files].map do |size|
          File.join(folder, "generated-#{size}").tap { |root| LargeApp.new(files: size).write(root) }
        end
      end

      # The figures of the small app, then those of the large.
      def load
        @load ||= Array.new(@runs) { [sample(@small), sample(@large)] }
                       .transpose.map { |samples| medians(@runs) { |number| samples[number] } }
      end

      def parse_threads
        medians(@runs * 3) { [1, 2].to_h { |threads| [threads, Commands.stages(@small, threads:)["parse"]] } }
      end

      private

      def sample(root) = script("load.rb", root).merge(Commands.stages(root))
    end
  end
end
