# frozen_string_literal: true

# gem: elasticsearch-model
# signs: Elasticsearch

module Elasticsearch
  module Model
    def self.client = Elasticsearch::Client.new
    def self.client=(client); end
    def self.search(*) = Response.new(FlowStub.unknown).tap { FlowStub.io("http", "Elasticsearch") }

    def self.included(base)
      base.extend(ClassMethods)
      base.include(InstanceMethods)
    end

    module ClassMethods
      def __elasticsearch__ = ClassProxy.new(self)
      def search(*) = __elasticsearch__.search
      def import(*) = __elasticsearch__.import
      %i[mapping mappings settings index_name document_type].each { |name| define_method(name) { |*| "" } }
    end

    module InstanceMethods
      def __elasticsearch__ = RecordProxy.new(self)
    end

    module Callbacks
      def self.included(base)
        base.after_commit(on: :create) { __elasticsearch__.index_document }
        base.after_commit(on: :update) { __elasticsearch__.update_document }
        base.after_commit(on: :destroy) { __elasticsearch__.delete_document }
      end
    end

    class ClassProxy
      def initialize(model) = @model = model
      def client = Model.client
      %i[mapping mappings settings index_name document_type client=].each do |name|
        define_method(name) do |*|
          FlowStub.value
        end
      end
      %i[create_index! delete_index! refresh_index! index_exists?].each do |name|
        define_method(name) do |*|
          FlowStub.io("http", "Elasticsearch")
        end
      end

      def import(*) = @model.find_each { |record| record.__elasticsearch__.index_document }

      # A search is sent when its response is first read, which is taken to follow.
      def search(*)
        FlowStub.io("http", "Elasticsearch")
        Response.new(@model)
      end
    end

    class RecordProxy
      def initialize(record) = @record = record
      def client = Model.client
      def as_indexed_json(*) = FlowStub.defines?(@record, :as_indexed_json) ? @record.as_indexed_json : {}
      def delete_document(*) = FlowStub.io("http", "Elasticsearch")
      def update_document_attributes(*) = FlowStub.io("http", "Elasticsearch")

      def index_document(*)
        as_indexed_json
        FlowStub.io("http", "Elasticsearch")
      end

      def update_document(*)
        as_indexed_json
        FlowStub.io("http", "Elasticsearch") if FlowStub.maybe("an indexed attribute has changed")
      end
    end

    class Response
      def initialize(model) = @model = model
      def records(*) = @model.all
      %i[page per paginate limit offset].each { |name| define_method(name) { |*| self } }
      %i[results response raw_response aggregations suggestions took timed_out shards size total_count]
        .each { |name| define_method(name) { FlowStub.value } }
    end
  end
end
