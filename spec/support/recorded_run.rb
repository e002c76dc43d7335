# frozen_string_literal: true

# Runs one of RandomMethods' methods under real Ruby, and keeps what happened.
class RecordedRun
  # How many times `again?` can say yes, so that every loop ends.
  FUEL = 12

  # The lines that ran; each probe's line with the variables that had a value there; and for each exception, the lines
  # of the clauses that took it.
  attr_reader :lines, :probes, :clauses
  # The exception that left the method, and whether the method returned.
  attr_reader :escaped, :returned

  def initialize(generated_class, name, seed)
    @random = Random.new(seed)
    @fuel = FUEL
    @lines = []
    @probes = []
    @clauses = {}.compare_by_identity
    @object = generated_class.new
    supply_helpers
    record(@object.method(name))
  end

  def flip = @random.rand(2).zero?
  def again? = (@fuel -= 1).positive? && flip
  def caught(line) = (clauses[$!] ||= []) << line # rubocop:disable Style/SpecialGlobalVars

  def probe(scope)
    locals = scope.local_variables.reject { |name| scope.local_variable_get(name).nil? }
    probes << [scope.source_location.last, locals.map(&:to_s) + instance_variables_set]
  end

  # Each exception with the lines of the clauses that took it, and "leaves" last if it left the method.
  def exceptions
    ways = clauses.dup
    ways[escaped] = [*ways[escaped], "leaves"] if escaped
    ways
  end

  def instance_variables_set
    @object.instance_variables.reject { |name| @object.instance_variable_get(name).nil? }.map(&:to_s)
  end

  private

  def supply_helpers
    %i[flip again? caught probe].each { |name| @object.define_singleton_method(name, &method(name)) }
  end

  def record(sample)
    path = sample.source_location.first
    tracer = TracePoint.new(:line) { |event| lines << event.lineno if event.path == path }
    catch(:stop) do
      tracer.enable { sample.call }
      @returned = true
    end
  rescue Exception => e # rubocop:disable Lint/RescueException
    @escaped = e
  end
end
