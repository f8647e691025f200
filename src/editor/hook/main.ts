#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { answerHook } from './answer.ts';

const answer = answerHook(JSON.parse(readFileSync(0, 'utf8')), process.argv[2] === 'plugin' ? 'plugin' : 'copy');
if (answer) process.stdout.write(JSON.stringify(answer));
