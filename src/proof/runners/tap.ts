import { shortMessage } from './reports.ts';
import { MESSAGE_LENGTH, type Runner, type TestResult } from './types.ts';

const POINT = /^( *)(not )?ok\b(?: \d+)?(?: -)? ?(.*?)(?: *(?<!\\)# *(skip|todo|time=).*)?$/i;
const TEST_FILE = /^[\w./@-]+\.([cm]?[jt]sx?|t|bats|sh)$/;

/** A line of result, with the results of the indented block before it. */
interface Point {
  depth: number;
  title: string;
  status: TestResult['status'];
  /** The comment above it. tape names each test in one, and prints a line for each assertion. */
  heading?: string;
  isSubtest: boolean;
  details: string;
  inner: Point[];
}

function merged(points: Point[]): Pick<Point, 'status' | 'details'> {
  const failed = points.find(({ status }) => status === 'failed');
  if (failed) return { status: 'failed', details: `${failed.title}\n${failed.details}` };
  return { status: points.some(({ status }) => status === 'passed') ? 'passed' : 'skipped', details: '' };
}

/** In node-tap a file holds subtests, which hold assertions. A test is a subtest with no subtest inside. */
function testsOf(point: Point, file: string, suites: string[]): (TestResult & { details: string })[] {
  const isFile = point.depth === 0 && TEST_FILE.test(point.title);
  const [own, titles] = isFile ? [point.title, []] : [file, [...suites, ...point.title.split(' › ')]];
  const subtests = point.inner.filter(({ isSubtest, status }) => isSubtest || status === 'skipped');
  const inner = subtests.flatMap((subtest) => testsOf(subtest, own, titles));
  const isExplained = point.status !== 'failed' || inner.some(({ status }) => status === 'failed');
  if (inner.length > 0 && isExplained) return inner;
  const details = merged(point.inner).details || point.details;
  const unloadable = isFile && point.status === 'failed' && point.inner.length === 0;
  return [...inner, { file: own, titles, status: point.status, details, ...(unloadable && { unloadable }) }];
}

function byHeading(points: Point[]): Point[] {
  const tests: Point[] = [];
  for (const point of points) {
    const last = tests.at(-1);
    if (last && last.title === point.heading)
      Object.assign(last, last.status === 'failed' ? {} : merged([last, point]));
    else tests.push({ ...point, title: point.heading ?? point.title, ...merged([point]) });
  }
  return tests;
}

/** The Test Anything Protocol, as AVA, tap, tape and Bats print it. */
export const tap: Runner = (setup) => {
  const points: Point[] = [];
  const subtests = new Set<string>();
  let heading: string | undefined;
  let hasPlan = false;
  let isTape = false;

  return {
    onLine(line) {
      const [found, indent = '', not, title = '', directive = ''] = POINT.exec(line) ?? [];
      const last = points.at(-1);
      if (found) {
        const depth = indent.length;
        const inner = points.splice(points.findLastIndex((point) => point.depth <= depth) + 1);
        const status = /skip|todo/i.test(directive) ? 'skipped' : not ? 'failed' : 'passed';
        const isSubtest = subtests.delete(title) || inner.length > 0;
        points.push({ depth, title: title.replaceAll('\\#', '#'), status, heading, isSubtest, details: '', inner });
      } else if (/^1\.\.\d+/.test(line)) hasPlan = true;
      else if (/^ *# Subtest: /.test(line)) subtests.add(line.replace(/^ *# Subtest: /, ''));
      // tape pads this line of its summary, and AVA does not.
      else if (/^# pass {2}\d+$/.test(line)) isTape = true;
      else if (line.startsWith('# SKIP '))
        points.push({ depth: 0, title: line.slice(7), status: 'skipped', isSubtest: false, details: '', inner: [] });
      else {
        if (line.startsWith('# ')) heading = line.slice(2);
        if (last?.status === 'failed' && last.details.length < MESSAGE_LENGTH && /^( +(?!---|\.\.\.)|# )/.test(line))
          last.details += `${line.trim()}\n`;
      }
    },
    results() {
      if (!hasPlan) return [];
      return (isTape ? byHeading(points) : points)
        .flatMap((point) => testsOf(point, '', []))
        .map(({ details, ...test }) =>
          test.status === 'failed' ? { ...test, message: shortMessage(setup, details) } : test,
        );
    },
  };
};
