# frozen_string_literal: true

# Writes a random line of controllers, each a subclass of the last, with concerns and filters.
class ControllerGenerator
  ACTIONS = %w[index show create].freeze
  METHODS = %w[one two three four].freeze
  SCOPES = ["", "", ", only: :show", ", only: %i[index show]", ", except: :show", ', except: ["create"]',
            ", only: []"].freeze
  CONDITIONS = ["", "", "", ", if: :on?", ", unless: :on?"].freeze

  BASE = <<~RUBY.freeze
    class ApplicationController < ActionController::Base
      #{ACTIONS.map { |name| "def #{name} = head(:ok)" }.join("\n")}
      #{METHODS.map { |name| "private def #{name}; RAN << #{name.inspect}; yield if block_given?; end" }.join("\n")}
      private def on? = request.params.key?(:on)
    end
  RUBY

  def initialize(seed)
    @random = Random.new(seed)
    @namespace = "Case#{seed}"
  end

  def controllers = (0..2).map { |level| "#{@namespace}::Level#{level}Controller" }

  def source
    parents = ["ApplicationController", *controllers]
    classes = (0..2).map { |level| "class Level#{level}Controller < #{parents[level]}\n#{body(3)}\nend" }
    ["module #{@namespace}", *(0..2).map { |number| concern(number) }, *classes, "end\n"].join("\n")
  end

  private

  def concern(number)
    dependency = "include Concern#{@random.rand(number)}" if number.positive? && @random.rand(2).zero?
    "module Concern#{number}\nextend ActiveSupport::Concern\n#{dependency}\n" \
      "included do\n#{body(0)}\nend\nprepended do\n#{body(0)}\nend\nend"
  end

  def body(concerns)
    Array.new(@random.rand(1..4)) do
      next filter unless concerns.positive? && @random.rand(4).zero?

      "#{pick(%w[include include prepend])} Concern#{@random.rand(concerns)}"
    end.join("\n")
  end

  def filter
    kind = pick(%w[before before around after])
    names = METHODS.sample(@random.rand(1..2), random: @random).map { |name| ":#{name}" }.join(", ")
    options = pick(SCOPES) + pick(CONDITIONS)
    case @random.rand(8)
    when 0, 1 then "skip_#{kind}_action #{names}#{options}, raise: false"
    when 2 then "#{pick(%w[prepend append])}_#{kind}_action #{names}#{options}"
    when 3 then "#{pick(%w[before after])}_action -> { RAN << nil }#{options}"
    else "#{kind}_action #{names}#{options}#{pick(["", "", ", prepend: true"])}"
    end
  end

  def pick(choices) = choices.sample(random: @random)
end
