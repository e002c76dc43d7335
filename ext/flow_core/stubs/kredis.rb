# frozen_string_literal: true

# gem: kredis
# signs: Kredis kredis_string kredis_integer kredis_boolean kredis_datetime kredis_json kredis_flag kredis_enum
# signs: kredis_list kredis_unique_list kredis_set kredis_ordered_set kredis_hash kredis_counter kredis_limiter
# signs: kredis_decimal kredis_float kredis_slot kredis_slots kredis_proxy

module Kredis
  module Attributes
    def self.included(base) = base.extend(Macros)
  end

  module Macros
    TYPES = %w[
      proxy scalar string integer decimal float boolean datetime json counter cycle flag enum hash list unique_list set
      ordered_set slot slots limiter
    ].freeze

    TYPES.each do |type|
      define_method(:"kredis_#{type}") do |name, **options|
        changed = options[:after_change]
        define_method(name) do
          # The gem calls back after a later change of the key, which is not told from a read here.
          if changed && FlowStub.maybe("the key is then changed")
            changed.is_a?(Symbol) ? send(changed) : changed.call(self)
          end
          Kredis.proxy
        end
        define_method(:"#{name}?") { Kredis.flag.marked? } if type == "flag"
      end
    end
  end
end

ActiveSupport.on_load(:active_record) { include Kredis::Attributes }

# Naming a key sends nothing. Reading or changing it does.
FlowStub.client "Kredis", methods: Kredis::Macros::TYPES, gives: "Kredis.key"
FlowStub.client "Kredis", methods: %w[redis configured_for], gives: "Redis"
FlowStub.client "Kredis", methods: %w[clear_all], io: "redis"
FlowStub.client "Kredis.key", methods: %w[<< [] []= include? keys last size to_a to_h values values_at], io: "redis"
FlowStub.client "Kredis.key", except: %w[key], io: "redis"
