# frozen_string_literal: true

module CodebaseIndexFlow
  # Adds the rake tasks to a Rails app.
  class Railtie < ::Rails::Railtie
    # An app's own tasks are loaded after those of every gem, so these replace codebase_index's in any Gemfile order.
    rake_tasks do |app|
      app.class.rake_tasks { load File.expand_path("../tasks/flow.rake", __dir__) }
    end
  end
  private_constant :Railtie
end
