# frozen_string_literal: true

# Runs a script of this folder in a process of its own, so that Rails is never loaded beside the specs.
module RealRails
  def real_rails(script, input, *arguments)
    path = File.join(__dir__, script)
    out, err, status = Open3.capture3(RbConfig.ruby, "-EUTF-8", path, *arguments, stdin_data: JSON.generate(input))
    expect(status).to be_success, err
    JSON.parse(out, symbolize_names: true)
  end
end
