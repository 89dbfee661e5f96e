// Decides whether a command's text has the user's authority.
import type { MailContext } from './context.ts';
import type { QuoteEvidence } from './ledger/records.ts';
import type { QuoteClaim } from './user-quote.ts';

/** `argument`, typed by the user in their own terminal, is evidence itself. A session must supply a `quote`. */
export async function findUserEvidence(
  context: MailContext,
  argument: string,
  quote: string | undefined,
  claim: Omit<QuoteClaim, 'quotes'>,
): Promise<QuoteEvidence> {
  if (context.isUser) return { prompt: argument };
  if (!quote) return {};
  const { verifyUserQuote } = await import('./user-quote.ts');
  return verifyUserQuote(context, { ...claim, quotes: [quote] });
}
