# frozen_string_literal: true

# The statements of RandomMethods that raise and rescue.
module RandomExceptions
  CLASSES = %w[Failure Refused Missing Fatal KeyError IndexError ArgumentError RuntimeError].freeze

  private

  def raise_one(context)
    return raise_again(context) if context.handler && @random.rand(2).zero?

    raised = pick([pick(CLASSES), "#{pick(CLASSES)}, 'why'", "#{pick(CLASSES)}.new('why')", "'why'"])
    pick(["raise #{raised} if flip", "raise #{raised} if flip", "fail #{raised}",
          "(raise #{raised} if flip) rescue caught(__LINE__)"])
  end

  def raise_again(context) = pick(["raise", "raise #{context.handler}"]) + pick(["", " if flip"])

  def rescuing(context)
    inner = context.inside(handler: nil)
    clauses = Array.new(@random.rand(0..3)) { clause(context) }
    success = clauses.empty? ? [] : otherwise(inner)
    # Ruby 3.1 compiles some jumps out of an ensure wrongly.
    cleanup = ["ensure", *body(context.inside(jumps: context.jumps - %w[retry redo next break], handler: nil))]
    risky = [*sometimes([raise_one(inner)]), *body(context.inside)]
    ["begin", *risky, *clauses, *success, *(clauses.empty? ? cleanup : sometimes(cleanup)), "end"]
  end

  def clause(context)
    classes = pick(["", "*PASSING", "Exception", pick(CLASSES), "#{pick(CLASSES)}, #{pick(CLASSES)}"])
    error = unique("error")
    ["rescue #{classes} => #{error}", "caught(__LINE__ - 1)",
     *body(context.inside(jumps: context.jumps | ["retry"], handler: error))]
  end
end
