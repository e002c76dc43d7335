# frozen_string_literal: true

module Bench
  class LargeApp
    # One model with its controller, services and job, and the random choices that tie it to other features.
    class Feature
      NOUNS = %w[order invoice ticket project shipment account report payment review booking contract message
                 product coupon document refund lesson payout survey device].freeze
      KINDS = %w[draft partner retail legacy shared monthly internal guest regional trial].freeze
      VERBS = %w[sync settle publish archive approve notify verify merge assign price rank expire import audit].freeze
      LETTERS = ("a".."z").to_a.freeze

      attr_reader :area, :name, :parent, :verbs, :readers

      # Features are made in order, so `all` holds only the earlier ones until the app is complete.
      def initialize(number, area:, all:, random:)
        @number = number
        @all = all
        @random = random
        @area = "area_#{letters(area)}"
        @name = "#{pick(KINDS)}_#{letters(number)}_#{pick(NOUNS)}"
        @parent = number.zero? ? self : all[near(0...number)]
        @verbs = method_names(VERBS, 4..10)
        @readers = method_names(%w[total label score limit share balance weight fee margin], 4..8)
      end

      def plural = "#{name}s"
      def model = camel(name)
      def namespace = "#{camel(area)}::#{camel(plural)}"
      def camel(words) = words.split("_").map(&:capitalize).join
      def pick(list) = list.sample(random: @random)
      def number(range) = @random.rand(range)
      def chance?(share) = @random.rand < share
      def children = @all[@number + 1, 20].select { |other| other.parent == self }

      # Most calls stay close, in both directions, which makes cycles. Some go to a few hubs, and some anywhere.
      def other
        return @all[near(0...@all.size)] if chance?(0.75)

        @all[chance?(0.7) ? (@all.size**@random.rand).floor - 1 : number(@all.size)]
      end

      private

      def near(range) = (@number + number(-8..8)).clamp(range.min, range.max)
      def letters(number) = "#{LETTERS.values_at(*number.digits(26)).join}x"

      # Some names are shared by many classes, as in real apps, and the rest belong to one.
      def method_names(words, count)
        words.sample(number(count), random: @random).map { |word| chance?(0.35) ? word : "#{word}_#{name}" }
      end
    end
  end
end
