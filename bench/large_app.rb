# frozen_string_literal: true

require "erb"
require "fileutils"
require_relative "large_app/feature"

module Bench
  # A made-up Rails app of any size, at about 2 KB a file. The same size and seed give the same bytes.
  #
  # The app is a list of features, grouped in areas. The templates in large_app/ are written once for the app, or for
  # each area, feature or service. Each opens with the path that it is written to.
  class LargeApp
    FEATURES_IN_AREA = 25
    SERVICES = %w[create update close].freeze

    def initialize(files:, seed: 1)
      random = Random.new(seed)
      @features = []
      files.fdiv(templates("feature").size + SERVICES.size).ceil.times do |number|
        @features << Feature.new(number, area: number / FEATURES_IN_AREA, all: @features, random:)
      end
    end

    def write(root)
      areas = @features.group_by(&:area)
      render("once", root, [{ areas: areas.keys, features: @features }])
      render("area", root, areas.map { |area, features| { area:, features: } })
      render("feature", root, @features.map { |feature| { f: feature } })
      render("service", root, @features.product(SERVICES).map { |feature, action| { f: feature, action: } })
    end

    private

    def templates(kind)
      Dir.glob("large_app/#{kind}/*.erb", base: __dir__).map { |path| File.read(File.join(__dir__, path)) }
    end

    def render(kind, root, subjects)
      templates(kind).map { |text| ERB.new(text, trim_mode: "-") }.product(subjects) do |template, locals|
        path, text = template.result_with_hash(locals).split("\n", 2)
        FileUtils.mkdir_p(File.dirname(File.join(root, path)))
        File.write(File.join(root, path), text)
      end
    end
  end
end
