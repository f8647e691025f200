#!/usr/bin/env node
// A program of its own, since Claude Code starts it for each tool call and the command line takes longer to load.
import { readFileSync } from 'node:fs';
import { answerHook } from './answer.ts';

const answer = answerHook(JSON.parse(readFileSync(0, 'utf8')), process.argv[2] === 'plugin' ? 'plugin' : 'copy');
if (answer) console.log(JSON.stringify(answer));
