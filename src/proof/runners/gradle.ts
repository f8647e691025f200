import { join } from 'node:path';
import { readResultLines } from './reports.ts';
import type { Runner } from './types.ts';

const INIT_SCRIPT = String.raw`
class KairosListener implements TestListener {
  String report
  void beforeSuite(TestDescriptor suite) {}
  void afterSuite(TestDescriptor suite, TestResult result) {}
  void beforeTest(TestDescriptor test) {}
  void afterTest(TestDescriptor test, TestResult result) {
    // A row's display name is made of its arguments, which may differ from run to run.
    def shown = test.hasProperty('displayName') && !test.name.endsWith(']') ? test.displayName : test.name
    def status = [SUCCESS: 'passed', FAILURE: 'failed', SKIPPED: 'skipped'][result.resultType.name()]
    def line = [file: '', group: test.className, titles: [shown, test.name].unique(), status: status]
    if (status == 'failed') line.message = result.exception.toString()
    new File(report).append(groovy.json.JsonOutput.toJson(line) + '\n', 'UTF-8')
  }
}

def report = System.getenv('KAIROS_GRADLE_REPORT')
if (report) allprojects {
  tasks.withType(Test) {
    // Tests that come from the build cache are not run, and tell no listener.
    outputs.upToDateWhen(org.gradle.api.specs.Specs.satisfyNone())
    addTestListener(new KairosListener(report: report))
  }
}
`;

/** Gradle's JUnit reports give display names alone, which don't say what method a test is. */
export const gradle: Runner = (setup) => ({
  env: {
    KAIROS_GRADLE_INIT: join(setup.folder, 'kairos.gradle'),
    KAIROS_GRADLE_REPORT: join(setup.folder, 'report.gradle.jsonl'),
  },
  files: { 'kairos.gradle': INIT_SCRIPT },
  results: () => readResultLines(setup, '.gradle.jsonl'),
});
