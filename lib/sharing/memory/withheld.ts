// A session that may not be shared still writes to its project's auto memory. Claude writes it with any tool, and
// Claude Code from a background agent, so a line is attributed to such a session by the time at which it appeared.
import { readFirstField } from '../../claude-code/transcript/reader.ts';
import type { AppContext } from '../../context/app-context.ts';
import { isSessionIgnored } from '../../fuel-cut/marks.ts';
import { createProjectFilter, SessionRepository } from '../../history/repository.ts';
import type { IndexedSession } from '../../history/session-loader.ts';
import type { Project } from '../../projects/project.ts';

/** How many of each directory's newest transcripts are checked for changes. */
const SCAN_COUNT = 200;

/**
 * Returns the period that spans the sessions of `project` that were active after `since` and may not be shared:
 * they accessed an excluded path, ran with `BATON=off`, were forgotten or are unreadable. `undefined` if none was.
 */
export async function findWithheldPeriod(
  app: AppContext,
  project: Project,
  since: number,
): Promise<{ start: number; end: number } | undefined> {
  const repository = new SessionRepository(app, { newestCount: SCAN_COUNT });
  const location = await repository.projects.resolve({ folder: project.path, time: Date.now() });
  const filter = await createProjectFilter(location, location);
  const listActive = async (): Promise<IndexedSession[]> =>
    (await repository.openIndexes(filter.matchesIndex))
      .flatMap((index) => [...index.entries.values(), ...index.iterateUnloaded()].map((entry) => ({ index, entry })))
      .filter(({ entry }) => !entry.fate && entry.changedAt > since && entry.summary?.kind !== 'empty');

  const hasExclusions = app.config.exclude.length > 0;
  const activeIds = (await listActive()).map(({ entry }) => entry.id);
  const withheldIds = new Set(activeIds.filter((id) => hasExclusions || isSessionIgnored(id, app.marks)));
  if (withheldIds.size === 0) return undefined;
  // The repository reads each changed transcript, and yields only the sessions that pass `exclude` and the marks.
  for await (const { id } of repository.iterate({ ...filter, matchesId: (id) => withheldIds.has(id) })) {
    withheldIds.delete(id);
  }

  const period = { start: Number.POSITIVE_INFINITY, end: 0 };
  for (const { index, entry } of await listActive()) {
    const { id, folder, changedAt } = entry;
    if (!withheldIds.has(id)) continue;
    if (folder && !filter.matchesProject(await repository.projects.resolve({ ...entry, folder }))) continue;
    const startedAt = Date.parse((await readFirstField(index.getLivePath(id), 'timestamp')) ?? '') || 0;
    period.start = Math.min(period.start, startedAt);
    period.end = Math.max(period.end, changedAt);
  }
  return period.end > 0 ? period : undefined;
}
