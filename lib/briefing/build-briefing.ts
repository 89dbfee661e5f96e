// Runs the sections of a briefing, and joins their output within the budget.
import { RESERVE_MS, withDeadline } from '../claude-code/deadline.ts';
import type { SessionStartContext } from '../context/session-start-context.ts';
import { logDebug } from '../fs/debug-log.ts';
import { logError } from '../fs/log.ts';
import { getBatonPath } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import { writeFileInPlace } from '../fs/write.ts';
import { BRIEFING_MESSAGES } from '../messages/briefing.ts';
import { FUEL_CUT_MESSAGES } from '../messages/fuel-cut.ts';
import { type LocalizedText, localize } from '../messages/language.ts';
import { renderWithinBudget } from '../output/budget.ts';
import { type FuelCutRecord, formatSystemMessage, type OutputSection } from '../output/section.ts';
import { compact } from '../utils/collections.ts';
import { getErrorMessage } from '../utils/errors.ts';
import { hashToFileName } from '../utils/file-name-hash.ts';
import { quoteShellArgument } from '../utils/shell-quote.ts';

type SectionBuilder = (start: SessionStartContext) => Promise<OutputSection | undefined>;

/** In output order. The key names the section in error messages. */
export type SectionBuilders = Record<string, SectionBuilder>;

/** Work that a SessionStart does without output. */
type StartupTask = (start: SessionStartContext) => Promise<void>;

export interface Briefing {
  /** For the model. */
  context: string;
  /** For the user. */
  message: LocalizedText;
  cuts: FuelCutRecord[];
  reloadSkills: boolean;
  afterPrint(): Promise<void>;
}

/** Runs all sections and tasks concurrently. A section that fails or times out becomes a notice. */
export async function buildBriefing(
  start: SessionStartContext,
  builders: SectionBuilders,
  tasks: StartupTask[] = [],
): Promise<Briefing> {
  const runningTasks = tasks.map((task) =>
    withDeadline('A start-up task', RESERVE_MS.section, task(start)).catch((error) => logError('start', error)),
  );
  const sections = await Promise.all(Object.entries(builders).map(([name, build]) => runSection(name, build, start)));
  const cuts = sections.flatMap((section) => section.cuts ?? []);
  sections.push(await runSection('the fuel-cut notices', () => buildFuelCutSection(cuts, start), start));
  await Promise.all(runningTasks);

  const { briefing, loadError } = start.app.config;
  const blocksBySection = sections.map((section) => section.blocks ?? []);
  return {
    context: renderWithinBudget(blocksBySection, briefing.maxChars),
    message: formatSystemMessage(compact(loadError, ...sections.flatMap((section) => section.notices ?? []))),
    cuts,
    reloadSkills: sections.some((section) => section.reloadSkills),
    async afterPrint(): Promise<void> {
      await Promise.all(sections.map((section) => section.afterPrint?.()));
    },
  };
}

async function runSection(name: string, build: SectionBuilder, start: SessionStartContext): Promise<OutputSection> {
  try {
    const section = (await withDeadline('The section', RESERVE_MS.section, build(start))) ?? {};
    logDebug('briefing', 'section built', { name, blockCount: section.blocks?.length ?? 0 });
    return section;
  } catch (error) {
    logError(name, error);
    return { notices: [BRIEFING_MESSAGES.skipped(name, getErrorMessage(error))] };
  }
}

/** Reports each cut at one interactive start. A preview always reports all of them. */
async function buildFuelCutSection(cuts: FuelCutRecord[], start: SessionStartContext): Promise<OutputSection> {
  const getMarkerPath = ({ path, reason }: FuelCutRecord): string =>
    getBatonPath('shown-cuts', hashToFileName(`${path} ${localize(reason, 'en')}`));
  const wasShown = start.dryRun ? [] : await Promise.all(cuts.map((cut) => pathExists(getMarkerPath(cut))));
  const newCuts = cuts.filter((_, index) => !wasShown[index]);
  return {
    notices: newCuts.map(({ path, reason, subject = path }) =>
      FUEL_CUT_MESSAGES.notice(path, reason, `baton history mark ${quoteShellArgument(subject)} healthy`),
    ),
    async afterPrint(): Promise<void> {
      if (start.dryRun || !start.client.isAttended) return;
      await Promise.all(newCuts.map((cut) => writeFileInPlace(getMarkerPath(cut), '')));
    },
  };
}
