# frozen_string_literal: true

# gem: phlex phlex-rails
# signs: Phlex

module Phlex
  class SGML
    delegate :plain, :raw, :safe, :unsafe_raw, :comment, :whitespace, :doctype, to: :"FlowStub::Markup"
    delegate_missing_to :helpers

    def self.register_element(name, **) = delegate(name, to: :"FlowStub::Markup")

    def render_in(view, &)
      @view_context = view
      return unless render?

      before_template
      around_template { FlowStub.defines?(self, :view_template) ? view_template(&) : template(&) }
      after_template
    end

    def call(&) = render_in(helpers, &)
    def helpers = FlowStub.view(@view_context)
    def view_context = helpers
    def render? = true
    def before_template = nil
    def around_template = yield
    def after_template = nil
  end

  class HTML < SGML
    %i[
      a abbr address area article aside audio b base blockquote body br button canvas caption cite code col colgroup dd
      del details dialog div dl dt em embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html
      i iframe img input ins kbd label legend li link main mark menu meta meter nav noscript ol optgroup option output p
      picture pre progress q s script section select slot small source span strong style sub summary sup svg table
      tbody td textarea tfoot th thead time title tr u ul video
    ].each { |name| register_element(name) }
  end

  class SVG < SGML
    %i[circle defs ellipse g line path polygon polyline rect svg text title use].each { |name| register_element(name) }
  end

  module Rails
    module Helpers
    end
  end
end
