# frozen_string_literal: true

# gem: delayed_job
# signs: Delayed handle_asynchronously

# `delay` is built in.
module Delayed
  module Macros
    def handle_asynchronously(name, options = {})
      mark = %w[! ? =].select { name.to_s.end_with?(_1) }.join
      stem = name.to_s.delete_suffix(mark)
      immediate = "#{stem}_without_delay#{mark}"
      delayed = "#{stem}_with_delay#{mark}"
      chain = "options_of_#{name}"
      options.each do |key, value|
        FlowStub.hook(self, chain, as: key.to_s) { value.call(self) } if value.is_a?(Proc)
      end
      alias_method immediate, name
      class_eval <<~RUBY, __FILE__, __LINE__ + 1
        def #{delayed}(*arguments) = (FlowStub.run(self, "#{chain}"); delay.#{immediate}(*arguments))
      RUBY
      alias_method name, delayed
    end
  end

  # Each class of payload is asked for itself, so that a job which may be one of several is enqueued as each.
  module Payload
    def enqueue_as_delayed_job
      queue_name if FlowStub.defines?(self, :queue_name)
      enqueue(FlowStub.value) if FlowStub.defines?(self, :enqueue)
      has_hooks = FlowStub.defines?(self, :before) || FlowStub.defines?(self, :success) ||
                  FlowStub.defines?(self, :error) || FlowStub.defines?(self, :failure) ||
                  FlowStub.defines?(self, :after)
      has_hooks ? delay.invoke_job(FlowStub.value) : delay.perform
    end

    def invoke_job(job)
      before(job) if FlowStub.defines?(self, :before)
      perform
      success(job) if FlowStub.defines?(self, :success)
    rescue StandardError => e
      error(job, e) if FlowStub.defines?(self, :error)
      failure(job) if FlowStub.defines?(self, :failure) && FlowStub.maybe("it was the last attempt")
      raise
    ensure
      after(job) if FlowStub.defines?(self, :after)
    end
  end

  class Job < ActiveRecord::Base
    self.table_name = "delayed_jobs"

    def self.enqueue(payload = nil, *, payload_object: payload, **)
      payload_object.instance_exec do
        FlowStub.defines?(self, :perform) ? enqueue_as_delayed_job : FlowStub.not_followed
      end
      FlowStub.stored(self)
    end
  end
end

Object.include(Delayed::Macros, Delayed::Payload)
