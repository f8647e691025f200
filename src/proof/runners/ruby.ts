import { join } from 'node:path';
import { readResultLines } from './reports.ts';
import type { Runner } from './types.ts';

// It requires nothing: a gem that is loaded before Bundler may be of another version than the project wants.
const HOOK = String.raw`
module KairosResults
  def self.json(text)
    '"' + text.to_s.dup.force_encoding("UTF-8").scrub.gsub(/["\\\x00-\x1f]/) { |mark| format("\\u%04x", mark.ord) } + '"'
  end

  def self.record(file, titles, status, message, unloadable = false)
    line = %({"file":#{json(file.to_s.sub(/\A\.\//, ""))},"titles":[#{titles.map { |title| json(title) }.join(",")}],"status":"#{status}")
    line += %(,"message":#{json(message)},"unloadable":#{unloadable}) if status == :failed
    File.open(File.join(__dir__, "#{Process.pid}.ruby.jsonl"), "a") { |report| report.puts(line + "}") }
  end

  module ForRSpec
    def example_finished(example)
      groups = example.example_group.parent_groups.reverse.map(&:description)
      status = { passed: :passed, failed: :failed }.fetch(example.execution_result.status, :skipped)
      error = example.execution_result.exception
      KairosResults.record(example.metadata[:rerun_file_path], groups + [example.description], status, error && error.message)
      super
    end

    def notify_non_example_exception(error, context)
      file = context[/while loading (\S+)\.$/, 1]
      KairosResults.record(file, [], :failed, error.message, true) if file
      super
    end
  end

  module ForMinitest
    def record(result)
      status = result.skipped? ? :skipped : result.passed? ? :passed : :failed
      name = result.name.sub(/\Atest_\d{4}_/, "")
      KairosResults.record(result.source_location.first, [result.klass, name], status, result.failure && result.failure.message)
      super
    end
  end

  module ForTestUnit
    def run(result, *, **)
      known = result.faults.size
      super.tap do
        fault = result.faults.drop(known).find { |found| found.label != "Notification" }
        status = fault.nil? ? :passed : %w[Failure Error].include?(fault.label) ? :failed : :skipped
        file = respond_to?(method_name) ? method(method_name).source_location.to_a.first : ""
        KairosResults.record(file, [self.class.name, local_name], status, fault && fault.message)
      end
    end
  end

  NAME = Module.instance_method(:name)
  HOOKS = { "RSpec::Core::Reporter" => ForRSpec, "Minitest::CompositeReporter" => ForMinitest, "Test::Unit::TestCase" => ForTestUnit }
  TracePoint.new(:end) do |point|
    hook = HOOKS[NAME.bind(point.self).call]
    next unless hook
    point.self.prepend(hook)
    # What the tests start is left alone.
    ENV["RUBYOPT"] = ENV["RUBYOPT"].to_s.sub("-r#{__FILE__}", "") unless defined?(Rake.application)
  end.enable
end
`;

/** RSpec, minitest and test-unit, through a file that Ruby loads at start-up. */
export const ruby: Runner = (setup) => ({
  env: { RUBYOPT: `-r${join(setup.folder, 'hook.rb')}` },
  files: { 'hook.rb': HOOK },
  results: () => readResultLines(setup, '.ruby.jsonl'),
});
