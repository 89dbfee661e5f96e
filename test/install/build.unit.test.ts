import { expect, test } from 'vitest';
import { removeChildProcess } from '../../scripts/bundle-plugins.ts';

test('the Commander patch removes child_process, and throws if it does not match', () => {
  expect(removeChildProcess("const childProcess = require('node:child_process');")).toBe(
    'const childProcess = undefined;',
  );
  expect(() => removeChildProcess("import childProcess from 'node:child_process';")).toThrow('Cannot patch Commander');
});
