# frozen_string_literal: true

require_relative "random_exceptions"

# Writes a class of random methods, one statement a line, for the trace's property test.
#
# The code calls `flip`, `probe`, `caught` and `again?`, which RecordedRun supplies. No variable is ever given nil,
# and each helper method is called from one place, so that the way from a raise to its clause is one way.
class RandomMethods
  include RandomExceptions

  PRELUDE = <<~RUBY
    class Generated
      class Failure < StandardError; end
      class Refused < Failure; end
      class Missing < KeyError; end
      class Fatal < Exception; end
      PASSING = [Refused, ArgumentError].freeze
  RUBY
  VARIABLES = %w[a b c d @e].freeze
  SIMPLE = %i[probe probe assign assign odd_assign raise_one raise_one jump].freeze
  COMPOUND = %i[branch branch choice pattern repeat block rescuing rescuing rescuing catching helper closure].freeze

  # What the code around a statement allows it to do. +handler+ is the variable of the clause that it is in.
  Context = Struct.new(:depth, :jumps, :handler, keyword_init: true) do
    def inside(jumps: self.jumps, handler: self.handler) = self.class.new(depth: depth - 1, jumps:, handler:)
  end

  attr_reader :names

  def initialize(seed:, count:)
    @random = Random.new(seed)
    @helpers = []
    @counter = 0
    @names = Array.new(count) { |index| "sample#{index}" }
    @methods = names.flat_map { |name| definition(name, 4) }
  end

  def source = "#{PRELUDE}#{(@methods + @helpers).join("\n")}\nend\n"

  private

  def pick(choices) = choices.sample(random: @random)
  def sometimes(lines) = @random.rand(2).zero? ? lines : []
  def unique(stem) = "#{stem}#{@counter += 1}"
  def variable = pick(VARIABLES)
  def local = pick(VARIABLES - ["@e"])

  def definition(name, depth)
    ["def #{name}(given = 1)", *body(Context.new(depth:, jumps: ["return", "throw :stop"])), "end"]
  end

  def body(context)
    kinds = context.depth.positive? ? SIMPLE + COMPOUND : SIMPLE
    Array.new(@random.rand(1..3)) { send(pick(kinds), context) }.flatten.push(probe(context))
  end

  def condition
    pick(["flip", "flip", "!flip", "flip && (#{variable} = 1)", "flip || !(#{variable} = 1)",
          "!(flip && (#{variable} = 1) && flip)", "(flip or flip) and (#{variable} = 1)"])
  end

  def probe(_) = "probe(binding)"
  def assign(_) = "#{variable} = 1"

  def odd_assign(_)
    pick(["#{variable} ||= 1", "#{variable} &&= 1", "#{variable}, #{variable} = 1, 2", "#{variable} = 1 if flip",
          "(flip ? 1 : nil)&.+(#{variable} = 1)", "flip ? #{variable} = 1 : #{variable} = 2",
          "(flip ? [1] : 2) in [#{local}]", "#{variable} = (flip ? raise(#{pick(CLASSES)}) : 1)"])
  end

  def jump(context)
    word = pick(context.jumps)
    ending = pick(["", " if flip", " unless flip"]) unless %w[redo retry].include?(word)
    # Ruby 3.1 cannot compile some patterns that a bare `next` makes unreachable.
    word == "next" ? "next if flip" : word + (ending || " if again?")
  end

  def branch(context)
    keyword = pick(%w[if unless])
    middle = keyword == "if" ? sometimes(["elsif #{condition}", *body(context.inside)]) : []
    ["#{keyword} #{condition}", *body(context.inside), *middle, *otherwise(context), "end"]
  end

  def otherwise(context) = sometimes(["else", *body(context.inside)])

  def choice(context)
    subject, first, second = pick([["(flip ? 1 : 2)", "1", "3, 2"], ["", "flip", "flip, (#{variable} = 1)"]])
    ["case #{subject}", "when #{first}", *body(context.inside), "when #{second}", *body(context.inside),
     *otherwise(context), "end"]
  end

  def pattern(context)
    ["case (flip ? [1, 2] : { key: 1 })", "in [#{local}, #{pick(%w[2 3])}] #{pick(["", "if flip", "unless flip"])}",
     *body(context.inside), "in { key: Integer => #{local} }", *body(context.inside), *otherwise(context), "end"]
  end

  def looping(context, jumps = context.jumps) = body(context.inside(jumps: (jumps - ["retry"]) | %w[break next redo]))

  def repeat(context)
    first, last = pick([["while again?", "end"], ["until !again?", "end"], ["for #{local} in [1, 2]", "end"],
                        ["begin", "end while again?"], ["while true\nbreak unless again?", "end"]])
    [first, *looping(context), last]
  end

  def block(context)
    [pick(["(flip ? [] : [1, 2]).each do |#{local}|", "2.times do", "loop do\nbreak unless again?"]),
     *looping(context), "end"]
  end

  def closure(context)
    name = unique("later")
    ["#{name} = lambda do", *body(context.inside(jumps: %w[return next break], handler: nil)), "end",
     "#{name}.call if flip"]
  end

  def catching(context) = ["catch(:stop) do", *looping(context), "end"]

  def helper(context)
    name = unique("helper")
    lines = definition(name, context.depth - 1)
    @helpers.concat(lines)
    name
  end
end
