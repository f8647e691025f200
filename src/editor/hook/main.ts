#!/usr/bin/env node
// A program of its own, since Claude Code starts it for each tool call and the command line takes longer to load.
import { readFileSync } from 'node:fs';
import { decide } from './decide.ts';

const decision = decide(JSON.parse(readFileSync(0, 'utf8')), process.argv[2] === 'plugin' ? 'plugin' : 'copy');
if (decision) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } }));
