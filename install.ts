// `npx tsx install.ts` in a checkout: builds the runtime, then runs `baton install` from it.
import { spawnSync } from 'node:child_process';
import { buildRuntime } from './scripts/bundle.ts';

const baton = await buildRuntime();
const { status } = spawnSync(process.execPath, [baton, 'install', ...process.argv.slice(2)], { stdio: 'inherit' });
process.exitCode = status ?? 1;
