# frozen_string_literal: true

# gem: carrierwave
# signs: CarrierWave mount_uploader mount_uploaders

module CarrierWave
  def self.configure = yield(Uploader::Base)

  module MiniMagick
    %i[resize_to_limit resize_to_fit resize_to_fill resize_and_pad convert crop manipulate! minimagick! vips! width
       height]
      .each do |name|
      define_method(name) { |*| FlowStub.value }
    end
  end

  module RMagick
    include MiniMagick
  end

  module Vips
    include MiniMagick
  end

  module Uploader
    class Base
      attr_reader :model, :mounted_as

      def self.before(event, name) = FlowStub.hook(self, :"before_#{event}", name, as: "before #{event}")
      def self.after(event, name) = FlowStub.hook(self, :"after_#{event}", name, as: "after #{event}")
      %i[cache_storage configure permissions asset_host].each { |name| define_singleton_method(name) { |*| nil } }

      def self.storage(kind = nil)
        return unless kind

        channel = kind == :file ? "file" : "http"
        define_method(:reach_storage) { FlowStub.io(channel, "CarrierWave") }
      end

      def self.storage=(kind)
        storage(kind)
      end

      storage :file

      def self.process(*names, **options)
        (names + options.keys - %i[if unless]).each do |name|
          FlowStub.hook(self, :before_cache, name, as: "process", **options.slice(:if, :unless))
        end
      end

      # A version's processors and methods are taken as the uploader's own.
      def self.version(name, **options, &block)
        define_method(name) { self }
        %i[if unless].each do |key|
          FlowStub.hook(self, :after_cache, options[key], as: "version") if options[key].is_a?(Symbol)
        end
        class_eval(&block) if block
      end

      def initialize(model = nil, mounted_as = nil)
        @model = model
        @mounted_as = mounted_as
      end

      CHECKS = %i[
        extension_allowlist extension_denylist extension_whitelist extension_blacklist content_type_allowlist
        content_type_denylist content_type_whitelist content_type_blacklist size_range
      ].freeze
      READERS = %i[
        file path current_path identifier filename original_filename full_filename store_dir cache_dir store_path
        cache_name content_type size version_name versions cached? blank? present? default_url
      ].freeze
      (CHECKS + READERS).each { |name| define_method(name) { |*| FlowStub.value } }
      CHECKS.each { |name| FlowStub.hook(self, :before_cache, name, as: "check") }

      def url(*) = FlowStub.maybe("there is a file") ? store_dir : default_url
      def read = reach_storage
      def retrieve_from_store!(_identifier) = store_dir
      def retrieve_from_cache!(_name) = cache_dir
      def cache_stored_file! = cache!
      def recreate_versions!(*) = store!(FlowStub.value)

      def download!(*)
        FlowStub.io("http", "CarrierWave")
        cache!
      end

      def cache!(file = FlowStub.value)
        FlowStub.run(self, :before_cache, file)
        cache_dir
        FlowStub.io("file", "CarrierWave")
        FlowStub.run(self, :after_cache, file)
      end

      def store!(file = nil)
        cache!(file) if file
        FlowStub.run(self, :before_store, file)
        filename
        store_dir
        reach_storage
        FlowStub.run(self, :after_store, file)
      end

      def remove!
        store_dir
        FlowStub.run(self, :before_remove)
        reach_storage
        FlowStub.run(self, :after_remove)
      end
    end
  end

  module Mount
    def mount_uploader(name, uploader = nil, **options) = mount_base(name, uploader || Uploader::Base, options, false)
    def mount_uploaders(name, uploader = nil, **options) = mount_base(name, uploader || Uploader::Base, options, true)

    def mount_base(name, uploader, options, many)
      column = options[:mount_on] || name
      one = :"_#{name}_uploader"
      plural = many ? "s" : ""
      include(Module.new do
        define_method(one) { uploader.new(self, name) }
        define_method(name) { many ? [send(one)] : send(one) }
        define_method(:"#{name}_url#{plural}") { |*| send(one).url }
        define_method(:"#{name}=") do |file|
          FlowStub.assigns(self, column, FlowStub.value)
          send(one).cache!(file) if FlowStub.maybe("a file is given")
        end
        define_method(:"remote_#{name}_url#{plural}=") do |_url|
          FlowStub.assigns(self, column, FlowStub.value)
          send(one).download! if FlowStub.maybe("a URL is given")
        end
        [:"remove_#{name}=", :"#{name}_cache="].each do |writer|
          define_method(writer) do |_|
            FlowStub.assigns(self, column, FlowStub.value)
          end
        end
        %W[#{name}? #{name}_cache #{name}_identifier#{plural} remove_#{name} remove_#{name}? remote_#{name}_url#{plural}
           #{name}_integrity_error #{name}_processing_error #{name}_download_error write_#{name}_identifier]
          .each { |reader| define_method(reader) { FlowStub.value } }
        define_method(:"store_#{name}!") { send(one).store! if FlowStub.maybe("a new file was assigned") }
        define_method(:"remove_previously_stored_#{name}") do
          send(one).remove! if FlowStub.maybe("the file was replaced or removed")
        end
        define_method(:"remove_#{name}!") do
          FlowStub.assigns(self, column, nil)
          send(one).remove! if FlowStub.maybe("there is a file")
        end
      end)

      validate { errors.add(name) if FlowStub.maybe("the file was refused") }
      stores_late = FlowStub.before?("carrierwave", "3.0") && !FlowStub.before?("carrierwave", "2.0")
      after_save :"store_#{name}!" unless stores_late
      after_commit :"remove_#{name}!", on: :destroy
      after_commit :"remove_previously_stored_#{name}", on: :update
      after_commit :"store_#{name}!", on: %i[create update] if stores_late
    end
  end
end

ActiveSupport.on_load(:active_record) { extend CarrierWave::Mount }
