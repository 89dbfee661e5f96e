// The interactive prompts of `baton install`. Loaded only on a terminal.
import { confirm, isCancel, log, multiselect, password, text } from '@clack/prompts';
import { abbreviateHome } from '../fs/paths.ts';
import type { InstallChoices } from '../install/choices.ts';
import type { InstallPlan } from '../install/install.ts';
import { findNotesCandidates } from '../install/notes-discovery.ts';
import { sanitizeLine } from '../output/sanitize.ts';
import { UserError } from '../utils/errors.ts';
import { createFullSyncOffer, SHARING_DESCRIPTION, TRANSCRIPT_SHARING_DESCRIPTION } from './install-report.ts';

const SUGGESTED_MASTER = '~/sync/claude-config';

async function requireAnswer<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw new UserError('INVALID_ARGUMENT', 'Install was cancelled; nothing was changed');
  return answer as Exclude<T, symbol>;
}

const askYesNo = (message: string): Promise<boolean> => requireAnswer(confirm({ message, initialValue: false }));

export function askShareKey(): Promise<string> {
  return requireAnswer(
    password({ message: 'The master is encrypted. Paste the key that `baton sync key` prints on your other machine:' }),
  );
}

/** Asks a question after the install has been applied, when cancelling only means no. */
export async function confirmFollowUp(message: string): Promise<boolean> {
  return (await confirm({ message, initialValue: false })) === true;
}

/** Asks for the choices that neither the flags nor the config determine. An upgrade repeats no question. */
export async function askChoices(flags: InstallChoices, plan: InstallPlan): Promise<InstallChoices> {
  const { config, isFirstInstall } = plan;
  const choices = { ...flags };
  if (flags.inbound === 'accept' && !(await askYesNo('Accept that risk?'))) choices.inbound = undefined;

  const candidates = isFirstInstall && !config.hasExplicitNotesDirs ? await findNotesCandidates() : [];
  if (candidates.length > 0) {
    const message = 'Which daily notes may sessions read? (space selects, enter confirms; no selection means none)';
    const options = candidates.map(({ directory, kind }) => ({
      value: directory,
      label: sanitizeLine(abbreviateHome(directory)),
      hint: kind,
    }));
    choices.notes = await requireAnswer(multiselect({ message, options, required: false }));
  }
  if (isFirstInstall && !config.sync.dir && (await askYesNo('Sync your Claude Code setup with your other machines?'))) {
    const message = 'A directory that Syncthing, Dropbox, OneDrive or git syncs:';
    choices.sync = await requireAnswer(text({ message, initialValue: SUGGESTED_MASTER }));
  }
  const offer = await createFullSyncOffer(plan);
  if (offer) {
    log.info(offer);
    choices.fullSync = await askYesNo('Turn that on?');
  }
  if (choices.sync && flags.share === undefined && !flags.shareTranscripts && !config.sync.share) {
    log.info(SHARING_DESCRIPTION);
    choices.share = await askYesNo('Let your other machines know what was done on this one?');
    if (choices.share && flags.shareTranscripts === undefined) {
      log.info(TRANSCRIPT_SHARING_DESCRIPTION);
      choices.shareTranscripts = await askYesNo('Also share transcripts, to resume sessions on your other machines?');
    }
  }
  return choices;
}
