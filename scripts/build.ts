import { buildRuntime } from './bundle.ts';

await buildRuntime();
