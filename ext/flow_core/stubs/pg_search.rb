# frozen_string_literal: true

# gem: pg_search
# signs: PgSearch pg_search_scope multisearchable

module PgSearch
  def self.included(base) = base.include(Model)
  def self.multisearch(*) = Document.all
  def self.multisearch_options = {}
  def self.multisearch_options=(_options); end
  def self.multisearch_enabled? = FlowStub.maybe("multisearch is enabled")
  def self.disable_multisearch = yield

  module Model
    extend ActiveSupport::Concern

    included do
      %i[with_pg_search_rank with_pg_search_highlight].each { |name| scope name, -> { all } }
    end

    class_methods do
      def pg_search_scope(name, options)
        return scope(name, ->(*) { all }) unless options.is_a?(Proc)

        scope name, lambda { |*arguments|
          options.call(*arguments)
          all
        }
      end

      def multisearchable(options = {})
        include Multisearchable
        has_one :pg_search_document, as: :searchable, class_name: "PgSearch::Document", dependent: :delete
        after_save :update_pg_search_document
        conditional = options.key?(:if) || options.key?(:unless)
        define_method(:pg_search_conditional?) { conditional }

        { if: :pg_search_tests, unless: :pg_search_tests, update_if: :pg_search_tests,
          against: :pg_search_content, additional_attributes: :pg_search_content }.each do |key, chain|
          Array(options[key]).each { |it| FlowStub.hook(self, chain, it, as: "multisearchable", pass_self: true) }
        end
      end
    end

    def pg_search_rank = FlowStub.value
    def pg_search_highlight = FlowStub.value
  end

  module Multisearchable
    def update_pg_search_document
      FlowStub.run(self, :pg_search_tests)
      if FlowStub.maybe("it should have a search document")
        FlowStub.run(self, :pg_search_content)
        FlowStub.write(:insert, "pg_search_documents") if FlowStub.maybe("it has none")
        FlowStub.write(:update, "pg_search_documents") if FlowStub.maybe("its text has changed")
      elsif pg_search_conditional? && FlowStub.maybe("it has one")
        FlowStub.write(:delete, "pg_search_documents")
      end
    end
  end

  class Document < ActiveRecord::Base
    include Model

    self.table_name = "pg_search_documents"
    belongs_to :searchable, polymorphic: true
    pg_search_scope :search, {}
  end

  module Multisearch
    def self.rebuild(model, *, clean_up: true, **)
      model.transaction do
        Document.delete_all if clean_up
        if FlowStub.defines?(model,
                             :rebuild_pg_search_documents)
          model.rebuild_pg_search_documents
        else
          FlowStub.write(:insert,
                         "pg_search_documents")
        end
      end
    end
  end
end
