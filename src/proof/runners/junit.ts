import { XMLParser } from 'fast-xml-parser';
import { projectPath, shortMessage, unlessTorn } from './reports.ts';
import type { RunSetup, TestResult } from './types.ts';

type Problem = string | { message?: string; type?: string; '#text'?: string };

interface Case {
  name?: string;
  classname?: string;
  file?: string;
  failure?: Problem[];
  error?: Problem[];
  skipped?: Problem[];
}

interface Suite {
  testsuites?: Suite[];
  testsuite?: Suite[];
  testcase?: Case[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  stopNodes: ['*.system-out', '*.system-err'],
});

function casesOf(suite: Suite): Case[] {
  return [...(suite.testcase ?? []), ...[...(suite.testsuites ?? []), ...(suite.testsuite ?? [])].flatMap(casesOf)];
}

function describe(problem: Problem): string {
  if (typeof problem === 'string') return problem;
  // pytest says only "collection failure", and marks the cause in the text.
  const cause = problem.message === 'collection failure' && problem['#text']?.match(/^E\s.*/gm)?.join('\n');
  return cause || [problem.type, problem.message ?? problem['#text']].filter(Boolean).join(': ');
}

function resultOf(setup: RunSetup, { name = '', classname = '', file, failure, error, skipped }: Case): TestResult {
  const problem = (failure ?? error)?.[0];
  const status = problem !== undefined ? 'failed' : skipped ? 'skipped' : 'passed';
  const message = problem === undefined ? undefined : shortMessage(setup, describe(problem));
  if (!file?.endsWith('.py')) {
    return { file: projectPath(setup, file ?? ''), group: classname || undefined, titles: [name], status, message };
  }
  if (!classname) return { file, titles: [], status, message, unloadable: status === 'failed' };
  // pytest's classname is the module's dotted path, then the classes.
  const classes = classname.split('.').filter((part) => /^[A-Z]/.test(part));
  return { file, titles: [...classes, name], status, message };
}

export function readJunit(setup: RunSetup, xml: string): TestResult[] {
  return unlessTorn(() => casesOf(parser.parse(xml) as Suite).map((testCase) => resultOf(setup, testCase)));
}
