# frozen_string_literal: true

# gem: searchkick
# signs: Searchkick searchkick

FlowStub.client "Searchkick::Index", methods: %w[name options], gives: "Searchkick.value"
FlowStub.client "Searchkick::Index", methods: %w[reindex_queue], gives: "Searchkick::ReindexQueue"
FlowStub.client "Searchkick::Index", io: "http", service: "Searchkick"
FlowStub.client "Searchkick::ReindexQueue", methods: %w[push push_records reserve clear length], io: "redis",
                                            service: "Searchkick"
FlowStub.client "Searchkick", methods: %w[client], gives: "Searchkick::Index"
FlowStub.client "Searchkick", methods: %w[search multi_search server_info], io: "http", service: "Searchkick"

module Searchkick
  def self.callbacks(*) = yield

  # A search is sent when its results are first read, which is taken to follow.
  class Results
    include Enumerable

    def initialize(records) = @records = records
    def results = @records
    def to_a = @records
    def each(&block) = @records.each(&block)
    def [](index) = @records[index]

    %i[total_count total_entries total_pages current_page per_page next_page previous_page size length empty? took aggs
       suggestions hits highlights response error misspellings?].each do |name|
      define_method(name) do |*|
        FlowStub.value
      end
    end
    %i[where order limit offset page per fields includes load boost_by boost_where match misspellings highlight]
      .each { |name| define_method(name) { |*| self } }
  end

  module Record
    def should_index? = true
    def search_data = {}
    def similar(**) = self.class.searchkick_search

    def searchkick_send(partial, mode)
      case mode
      when :async then FlowStub.enqueue("Searchkick::ReindexV2Job")
      when :queue then FlowStub.io("redis", "Searchkick")
      else
        (partial ? send(partial) : search_data) if !destroyed? && should_index?
        FlowStub.io("http", "Searchkick")
      end
      true
    end
  end

  module Searchable
    def searchkick_index(**) = Searchkick::Index.new
    def search_index(**) = Searchkick::Index.new
    def search(*) = searchkick_search
    def reindex(partial = nil, mode: nil, **) = searchkick_reindex(partial, mode: mode)

    def searchkick_search(*)
      FlowStub.io("http", "Searchkick")
      Results.new(all.to_a)
    end

    def searchkick_reindex(partial = nil, mode: nil, **)
      case mode
      when :async then FlowStub.enqueue("Searchkick::BulkReindexJob") if FlowStub.maybe("there are records")
      when :queue then FlowStub.io("redis", "Searchkick")
      else (FlowStub.defines?(self, :search_import) ? search_import : all).find_each do |record|
             record.searchkick_send(partial, :inline)
           end
      end
    end
  end

  module Model
    def searchkick(callbacks: :inline, callback_options: {}, **)
      extend Searchable
      include Record
      include(Module.new do
                define_method(:reindex) do |partial = nil, mode: nil, **|
                  searchkick_send(partial, mode || callbacks)
                end
              end)
      return unless callbacks

      after_commit :reindex, **callback_options, unless: -> { FlowStub.maybe("Searchkick's callbacks are off") }
    end
  end
end

ActiveSupport.on_load(:active_record) { extend Searchkick::Model }
