import { join } from 'node:path';
import { isPythonProject } from '../../workspace/commands/detect-python.ts';
import { quote } from '../../workspace/commands/quote.ts';
import { readReports, readResultLines, shim } from './reports.ts';
import type { Runner } from './types.ts';

export const pytest: Runner = (setup) => {
  const report = quote(`--junitxml=${join(setup.folder, 'report.pytest.xml')}`);
  return {
    env: {
      // xunit1 is the family that names each test's file.
      PYTEST_ADDOPTS: `${report} -o junit_family=xunit1 --continue-on-collection-errors`,
      // Bytecode is matched to source by size and whole seconds, so a variant of a file could run as the original.
      PYTHONDONTWRITEBYTECODE: '1',
    },
    async results() {
      const [xml] = readReports(setup, '.pytest.xml');
      return xml ? (await import('./junit.ts')).readJunit(setup, xml) : [];
    },
  };
};

const UNITTEST_HOOK = String.raw`
import json, os, sys, unittest

def record(test, status, error):
    test = getattr(test, "test_case", test)
    kind = type(test)
    name = getattr(test, "_testMethodName", None) or str(test)
    result = {"titles": [kind.__name__, name], "status": status}
    result["file"] = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    if kind.__module__ == "unittest.loader":
        result.update(file=name.replace(".", "/") + ".py", titles=[], unloadable=status == "failed")
    elif kind.__module__ in ("unittest.suite", "doctest"):
        result.update(file="", titles=[test.id()])
    if error:
        text = str(error[1]).strip()
        result["message"] = text.splitlines()[-1] if result.get("unloadable") else error[0].__name__ + ": " + text
    with open(os.path.join(os.path.dirname(os.path.dirname(__file__)), "%d.unittest.jsonl" % os.getpid()), "a") as report:
        report.write(json.dumps(result) + "\n")

def listen(method, status):
    original = getattr(unittest.TextTestResult, method)
    def listener(self, test, *rest):
        error = rest[-1] if rest and status == "failed" else None
        if method != "addSubTest" or error:
            record(test, status, error)
        return original(self, test, *rest)
    setattr(unittest.TextTestResult, method, listener)

listen("addSuccess", "passed")
for method in ("addFailure", "addError", "addSubTest", "addUnexpectedSuccess"):
    listen(method, "failed")
for method in ("addSkip", "addExpectedFailure"):
    listen(method, "skipped")
`;

/** Django's runner too. Neither writes a report, so a module that Python loads at start-up listens in. */
export const unittest: Runner = (setup) => {
  const isTask = /\b(make|just|task|mise|tox)\b|\.sh\b/.test(setup.command) && isPythonProject(setup.root);
  if (!isTask && !/unittest|django|^(?!.*pytest).*(\.py\b|python3? -m )/.test(setup.command))
    return { results: () => [] };
  // A shim, because the command itself may set PYTHONPATH.
  const body = `export PYTHONPATH=${quote(join(setup.folder, 'python'))}\${PYTHONPATH:+:$PYTHONPATH}`;
  const shims = ['python', 'python3'].map((program) => [`bin/${program}`, shim(program, body)]);
  return {
    env: { PYTHONPATH: join(setup.folder, 'python') },
    files: { 'python/sitecustomize.py': UNITTEST_HOOK, ...Object.fromEntries(shims) },
    results: () => readResultLines(setup, '.unittest.jsonl'),
  };
};
