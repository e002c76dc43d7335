# frozen_string_literal: true

# gem: after_commit_everywhere
# signs: AfterCommitEverywhere

module AfterCommitEverywhere
  RAISE = :raise
  EXECUTE = :execute
  WARN_AND_EXECUTE = :warn_and_execute

  extend self # rubocop:disable Style/ModuleFunction

  # `after_commit` is left undefined: a block that is given to a method of that name already runs after the commit.
  def before_commit(**) = yield
  def in_transaction?(*) = FlowStub.value
  def in_transaction(*, **, &block) = ActiveRecord::Base.transaction(&block)

  def after_rollback(**)
    yield if FlowStub.maybe("the transaction is rolled back")
  end
end
