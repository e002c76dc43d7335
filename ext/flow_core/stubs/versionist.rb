# frozen_string_literal: true

# gem: versionist
# signs: Versionist api_version

module ActionDispatch
  module Routing
    class Mapper
      # The routes are drawn once for each way to ask for the version.
      def api_version(config, &)
        options = { module: config[:module].underscore }.merge(config.slice(:defaults))
        scope(options.merge(constraints: Versionist::VersioningStrategy::Header.new), &) if config[:header]
        if config[:path]
          path = config[:path][:value].delete_prefix("/")
          namespace(path, options.merge(as: path.tr(".", "_").tr("-", "_").tr("/", "_")), &)
        end
        scope(options.merge(constraints: Versionist::VersioningStrategy::Parameter.new), &) if config[:parameter]
        scope(options.merge(constraints: Versionist::VersioningStrategy::Default.new), &) if config[:default]
      end
    end
  end
end
