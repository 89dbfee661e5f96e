// The benchmark cases: every export of cases/*.ts whose name ends in `Cases`. A case's `make` returns the job, whose
// output must match `expect`; `limit` is its maximum ratio. Outside the timing, `before` and `after` run around each
// round, and `setUp` and `atEnd` around all rounds. With `stopsJobs`, a round does not let its background job finish.
import { readdirSync } from 'node:fs';
import { createJobs } from './cases/jobs.ts';

const fileNames = readdirSync(new URL('cases', import.meta.url));
const modules = await Promise.all(fileNames.map((name) => import(`./cases/${name}`)));
const factories = modules.flatMap(Object.entries).filter(([name]) => name.endsWith('Cases'));

export function createCases(world, run) {
  const jobs = createJobs(world, run);
  // The setup cases reinstall Baton, so they run last.
  const ordered = factories.toSorted(([a], [b]) => (a === 'setUpCases') - (b === 'setUpCases'));
  return ordered.flatMap(([, createCases]) => createCases(world, jobs)).filter(Boolean);
}
