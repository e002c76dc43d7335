# frozen_string_literal: true

# What a block does in a booted Rails app.
class Recording
  WRITE = /\A\s*(INSERT|UPDATE|DELETE)\b(?: OR \w+| INTO| FROM)* "?(\w+)/i
  # A request that a filter halts, by a response or by a throw, comes to neither of these.
  PAST_THE_FILTERS = %i[send_action rescue_with_handler].freeze

  # A flow counts a save as its update, although Rails sends no statement if the values turn out to be the same.
  module NotesSaves
    private

    def _update_record(*)
      ActiveSupport::Notifications.instrument("save.recording", table: self.class.table_name)
      super
    end
  end

  def self.of(&) = new.record(&)

  def initialize
    @run = { writes: [], saves: [], enqueues: [], mails: [], methods: [] }
  end

  def record(&)
    queued = queued_elsewhere
    listener = ->(name, *, event) { note(name, event) }
    ActiveSupport::Notifications.subscribed(listener, /\A(sql|save|enqueue|enqueue_at|deliver)\./) do
      TracePoint.new(:call) { |call| note_call(call) }.enable(&)
    end
    @run[:enqueues] += (queued_elsewhere - queued).map(&:last)
    @run[:writes].delete("insert delayed_jobs")
    @run.transform_values { |value| value.is_a?(Array) ? value.uniq : value }
  end

  private

  def note(name, event)
    case name[/\w+/]
    when "sql" then @run[:writes].concat(event[:sql].scan(WRITE).map { |words| words.join(" ").downcase })
    when "save" then @run[:saves] << "update #{event[:table]}"
    when "deliver" then @run[:mails] << event[:mailer]
    else @run[:enqueues] << job_name(event[:job])
    end
  end

  def job_name(job) = job.class.name.match?(/\AActionMailer::/) ? job.arguments.first : job.class.name

  def note_call(call)
    @run[:has_outcome] = true if PAST_THE_FILTERS.include?(call.method_id) && call.self.is_a?(ActionController::Rescue)
    path = call.path.delete_prefix(@root ||= "#{Rails.root}/")
    return unless path.match?(%r{\A(app|lib)/.*\.rb\z})

    @run[:methods] << ["#{path}:#{call.lineno}", call.method_id]
  end

  # The id and the class of each job in a queue that is not Active Job's.
  def queued_elsewhere
    jobs = defined?(Sidekiq::Testing) ? Sidekiq::Worker.jobs.map { |job| job.values_at("jid", "class") } : []
    return jobs unless defined?(Delayed::Job) && Delayed::Job.table_exists?

    jobs + Delayed::Job.all.map { |job| [job.id, job.name[/[\w:]+/]] }
  end
end
