// Tests that import lib/ run in this process, so it must not know the real home either.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';

for (const name of Object.keys(process.env)) if (/^(CLAUDE|ANTHROPIC)/.test(name)) delete process.env[name];
process.env.HOME = mkdtempSync(join(process.env.BATON_SCRATCH, 'own-'));
process.env.USERPROFILE = process.env.HOME;

fc.configureGlobal({ seed: 20270102, numRuns: 300 });
