# frozen_string_literal: true

require_relative "packs"
require_relative "real_apps"

module Bench
  module Speed
    # The rows of a Report that are measured on large open-source apps.
    module RealRows
      private

      def release_rows
        name = "The earlier release, against this one"
        return skipped(name, "set APPS and RELEASE") unless path("APPS") && path("RELEASE")

        pair("#{name}: one flow of Redmine", real.flow("redmine"), :>=, 1.3, 3)
        pair("#{name}: one flow of Lago", real.flow("lago"), :>=, 1.5, 3)
        pair("#{name}: `routes` on Lago", real.against_release("lago", "routes"), :>=, 3, 8)
        pair("#{name}: `audit` on Foreman", real.against_release("foreman", "audit"), :>=, 2, 5)
        pair("#{name}: `reach` on Gumroad", real.against_release("gumroad", "reach", RealApps::TABLE), :>=, 1.5, 5)
      end

      def questions_rows
        return skipped("Questions about real apps", "set APPS") unless path("APPS")

        pair("`diff` of one line of Lago, against `audit`", real.diff_against_audit, :<=, 1.5, 1.1)
        pair("A second `reach` in one MCP server, against the first", real.second_reach_against_first, :<=, 0.1, 0.01)
        pair("Inference of Lago on one thread, against two", real.inference_threads, :>=, 1.4, 1.7)
      end

      def packs_rows
        return skipped("Ten times Lago", "set APPS") unless path("APPS")

        apps = [10, 1].map { |count| Packs.new(File.join(path("APPS"), "lago"), @folder, count) }
        Packs::QUESTIONS.each_key { |question| growth_rows(question, apps.map { _1.measure(question) }) }
      end

      def growth_rows(question, figures)
        pair("Ten times Lago: time of `#{question}`", figures.map { _1["time"] }, :<=, 11, 10)
        peaks = figures.map { _1["peak"].to_f }
        row("Ten times Lago: memory of `#{question}`", peaks.reduce(:/), peaks.map { mb(_1) }.join(", "), :<=, 11, 10)
      end

      def pair(name, times, *bounds) = row(name, times.reduce(:/), times.map { ms(_1) }.join(", "), *bounds)
      def real = @real ||= RealApps.new(path("APPS"), path("RELEASE"), @folder, [@runs, 3].min)
    end
  end
end
