# frozen_string_literal: true

# What a generated action can do. Each one has an order in the variable `order` before it works on it.
module ActionGrammar
  ACTIONS = {
    action: ["order = <stored>\n<early_return>\n<step>\n<ending>", "order = <stored>\n<step>\n<step>\n<ending>",
             "order = <stored>\n<stage>\n<saving_ending>", "order = <stored>\n<step>\n<ending>",
             "order = <built>\n<early_return>\n<stage>\n<saving_ending>", "order = <built>\n<saving_ending>",
             "order = <built>\n<stage>\norder.save!\n<step>\n<ending>", "order = <created>\n<step>\n<ending>",
             "order = <either>\n<stage>\n<saving_ending>",
             "order = <stored>\n<early_return>\norder.<destroy>\nhead :no_content",
             "order = <stored>\nif order.destroy\nhead :no_content\nelse\nhead :conflict\nend"],
    stored: ["Order.find(params[:id])", "Order.find(params[:id])", "current_order", "Item.find(params[:id]).order",
             "Customer.find(1).orders.find(params[:id])"],
    built: ["Order.new(<attributes>)", "Customer.find(1).orders.build(<attributes>)", "current_order.dup",
            "Order.new(name: 'Ada', customer: Customer.new(name: 'Bo'))"],
    created: ["Order.create!(<attributes>)", "Customer.find(1).orders.create!(<attributes>)"],
    either: ["Order.find_or_initialize_by(id: params[:id])", "Order.find_by(id: params[:id]) || Order.new(<pair>)",
             "params[:left] ? current_order : Order.new(name: 'Ada')"],
    attributes: ["<pair>", "name: 'Ada', <other_pair>", "<permitted>", "<permitted>", "<permitted>.merge(<pair>)"],
    other_pair: ["note: 'rush'", "state: :paid", "quantity: params[:id]"],
    permitted: ["params.require(:order).permit(<keys>)", "params.require(:order).permit(<keys>)",
                "params.require(:order).permit!"],
    keys: [":name", ":note", ":name, :state", ":quantity, :flagged", ":name, items_attributes: %i[id name _destroy]"],
    destroy: %w[destroy destroy! delete],
    early_return: ["", "", "return head(:forbidden) if params[:left]", "return head(:accepted) if order.flagged?"],
    ending: ["head :ok", "render json: { id: order.id }, status: :created", "redirect_to '/orders'"],
    saving_ending: ["order.save!\n<ending>", "order.save\n<ending>", "order.save(validate: false)\n<ending>",
                    "if order.<save>\n<work>\n<ending>\nelse\nhead :unprocessable_entity\nend",
                    "return head(:unprocessable_entity) unless order.<save>\n<ending>",
                    "order.save!\n<ending>\nrescue ActiveRecord::RecordInvalid\n<work>\nhead :bad_request"],
    save: ["save", "update(<attributes>)"]
  }.freeze

  STEPS = {
    step: ["<write>", "<write>", "<write>", "<stage>\norder.<save_or_raise>", "<handover>", "<handover>",
           "if params[:right]\n<write>\nelse\n<write>\nend", "<write> <if> params[:left]",
           "Order.transaction do\n<write>\nraise ActiveRecord::Rollback if params[:right]\nend"],
    save_or_raise: %w[save save!],
    write: ["order.update(<attributes>)", "order.update!(<attributes>)", "order.update_attribute(:note, 'rush')",
            "order.update_columns(quantity: 3)", "order.toggle!(:flagged)", "order.toggle(:flagged).save",
            "order.increment!(:quantity)", "order.increment(:quantity).save!", "order.decrement(:quantity).save",
            "order.paid!", "order.touch", "order.touch(:seen_at)", "order.save", "order.items.create!(name: 'Pen')",
            "order.items << Item.new(name: 'Pen')", "order.items.each { |item| item.update(<pair>) }",
            "order.items.first&.destroy", "order.customer&.update!(<pair>)", "order.create_invoice!(name: 'Bill')",
            "[Item.new(name: 'Pen', order: order)].each(&:save)",
            "order.reload.with_lock { order.update!(<pair>) }"],
    stage: ["order.<assignment>", "order.<assignment>", "order.<assignment> if params[:right]",
            "order.assign_attributes(<attributes>)", "order.attributes = { <pair> }", "order[:note] = 'rush'",
            "order.items.build(name: 'Pen')", "order.build_invoice(name: 'Bill')", "order.customer = Customer.find(2)",
            "order.customer = Customer.new(name: 'Bo')", "order.customer&.<assignment>",
            "order.items.each { |item| item.<assignment> }", "order.items.each(&:mark_for_destruction)",
            "same = order\nsame.<assignment>", "prepare(order<flag>)"],
    handover: ["Reviser.new(order<flag>).call", "Reviser.call(order<flag>)", "finish(order<flag>)",
               "apply(order, <pair>)", "apply(order, { <pair> }.merge(<pair>))"],
    flag: ["", ", fully: true", ", fully: false", ", fully: params[:left].present?"],
    default_flag: %w[true false]
  }.freeze

  HELPERS = <<~RUBY
    def current_order = @current_order ||= Order.find(params[:id])

    def prepare(order, fully: <default_flag>)
      order.<assignment>
      order.<assignment> <if> fully
    end

    def finish(order, fully: <default_flag>)
      order.<save_or_raise>
      return <if> fully
      order.update(<pair>)
      <work>
    end

    def apply(order, changes)
      <work> if changes[:<column>]
      <work> <if> changes.key?(:<column>)
      order.update!(changes)
    end
  RUBY

  SERVICE = <<~RUBY
    class Reviser
      def self.call(...) = new(...).call

      def initialize(order, fully: <default_flag>)
        @order = order
        @fully = fully
      end

      def call
        order.<assignment> <if> @fully
        <work> <if> @fully
        order.<save_or_raise>
      end

      private

      attr_reader :order
    end
  RUBY

  RULES = { **ACTIONS, **STEPS }.freeze
end
