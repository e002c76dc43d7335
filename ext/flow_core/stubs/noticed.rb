# frozen_string_literal: true

# gem: noticed
# signs: Noticed

module Noticed
  class Notification < ActiveRecord::Base
    self.table_name = "noticed_notifications"
    belongs_to :event, class_name: "Noticed::Event", counter_cache: :notifications_count
    belongs_to :recipient, polymorphic: true
    delegate :params, :record, to: :event

    %i[read unread seen unseen newest_first].each { |name| scope name, -> { all } }
    %i[read? unread? seen? unseen?].each { |name| define_method(name) { FlowStub.value } }
    %i[read unread seen unseen read_and_seen unread_and_unseen].each do |state|
      define_singleton_method(:"mark_as_#{state}") { |**| update_all(updated_at: Time.current) }
    end
    { read: :read_at, unread: :read_at, seen: :seen_at, unseen: :seen_at }.each do |state, column|
      define_method(:"mark_as_#{state}") { update(column => FlowStub.value) }
      define_method(:"mark_as_#{state}!") { update!(column => FlowStub.value) }
    end
  end

  # What a `deliver_by` block sets is given to the delivery's job, which is not followed into its options.
  module Deliverable
    extend ActiveSupport::Concern

    class_methods do
      def deliver_by(name,
                     options = {}) = noticed_delivery(name, options, "DeliveryMethods",
                                                      "if it has a recipient and is not held back")

      def bulk_deliver_by(name,
                          options = {}) = noticed_delivery(name, options, "BulkDeliveryMethods",
                                                           "unless it is held back")

      def notification_methods = nil
      def required_params(*) = nil
      def required_param(*) = nil
      def with(params) = new(params: params)
      def deliver(recipients = nil, **options) = new.deliver(recipients, **options)
      def deliver_later(recipients = nil, **options) = new.deliver(recipients, **options)
      def recipients(option = nil, &block) = FlowStub.hook(self, :recipients, block || option, as: "recipients")

      def noticed_delivery(name, options, family, condition)
        return if name == :database

        job = options[:class] || "Noticed::#{family}::#{name.to_s.camelize}"
        enqueue = options[:class] ? -> { job.constantize.perform_later } : -> { FlowStub.enqueue(job) }
        FlowStub.hook(self, :deliveries, enqueue, as: "deliver_by", when: condition)
      end
    end

    def deliver_later(recipients = nil, **options) = deliver(recipients, **options)
  end

  class Event < ActiveRecord::Base
    include Deliverable

    self.table_name = "noticed_events"
    belongs_to :record, polymorphic: true, optional: true
    has_many :notifications, class_name: "Noticed::Notification", dependent: :delete_all
    scope :newest_first, -> { all }

    def deliver(recipients = nil, enqueue_job: true, **)
      FlowStub.run(self, :recipients) unless recipients
      transaction do
        save!
        FlowStub.write(:insert, "noticed_notifications") if FlowStub.maybe("there are recipients")
      end
      EventJob.perform_later(self) if enqueue_job
      self
    end
  end

  class Ephemeral
    include Deliverable

    attr_reader :params

    def initialize(params: {}) = @params = params
    def record = params[:record]

    def deliver(recipients = nil, **)
      FlowStub.run(self, :recipients) unless recipients
      FlowStub.run(self, :deliveries)
      self
    end
  end

  class EventJob < ActiveJob::Base
    def perform(event) = FlowStub.run(event, :deliveries)
  end

  class DeliveryMethod < ActiveJob::Base
    define_model_callbacks :deliver

    def self.required_options(*) = nil
    def perform(*) = run_callbacks(:deliver) { deliver }
    def post_request(*) = FlowStub.io("http", "Noticed")
    def notification = FlowStub.stored(Notification)
    %i[event recipient record params config evaluate_option fetch_constant].each do |name|
      define_method(name) do |*|
        FlowStub.unknown
      end
    end
  end

  class BulkDeliveryMethod < DeliveryMethod; end

  # Before 2.0 a notifier is a plain object, and the notifications are a model of the app.
  class Base
    extend ActiveModel::Callbacks
    define_model_callbacks :deliver
    attr_reader :params, :recipient, :record

    def self.params(*) = nil
    def self.param(*) = nil
    def self.with(params) = new(params)
    def self.deliver(recipients) = new.deliver(recipients)
    def self.deliver_later(recipients) = new.deliver_later(recipients)

    def self.deliver_by(name, options = {})
      define_model_callbacks name
      job = options[:class] || "Noticed::DeliveryMethods::#{name.to_s.camelize}"
      association = options[:association] || :notifications
      if name == :database
        %i[now later].each do |chain|
          FlowStub.hook(self, chain, lambda { |it|
                                       it.send(association).create!
                                     }, as: "deliver_by", phase: -1)
        end
      else
        later = -> { FlowStub.enqueue(job) }
        FlowStub.hook(self, :later, later, as: "deliver_by")
        FlowStub.hook(self, :now, options[:delay] ? later : -> { FlowStub.not_followed }, as: "deliver_by")
      end
    end

    def initialize(params = {}) = @params = params

    def deliver(recipients) = run_callbacks(:deliver) do
                                Array.wrap(recipients).each do |it|
                                  FlowStub.run(self, :now, it)
                                end
                              end

    def deliver_later(recipients) = run_callbacks(:deliver) do
                                      Array.wrap(recipients).each do |it|
                                        FlowStub.run(self, :later, it)
                                      end
                                    end
  end

  module Model
    def self.included(model)
      model.belongs_to :recipient, polymorphic: true
      %i[read unread newest_first].each { |name| model.scope name, -> { all } }
      %i[mark_as_read! mark_as_unread!].each do |name|
        model.define_singleton_method(name) do
          update_all(read_at: FlowStub.value)
        end
      end
    end

    def mark_as_read! = update(read_at: Time.current)
    def mark_as_unread! = update(read_at: nil)
    def read? = FlowStub.value
    def unread? = FlowStub.value
  end

  module HasNotifications
    def has_noticed_notifications(param_name: name.underscore, destroy: true, **options) # rubocop:disable Naming
      model = options[:model_name] || (FlowStub.before?("noticed", "2.0") ? "Notification" : "Noticed::Event")
      define_method(:"notifications_as_#{param_name}") { model.constantize.all }
      before_destroy { model.constantize.all.destroy_all } if destroy
    end
  end
end

ActiveSupport.on_load(:active_record) { extend Noticed::HasNotifications }
