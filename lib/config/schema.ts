// config.json, defined once: its type, its defaults and the JSON Schema for editors all come from here.
import * as z from 'zod/mini';
import { LANGUAGES } from '../messages/language.ts';
import { lazy } from '../utils/collections.ts';

const integerBetween = (min: number, max: number) => z.int().check(z.gte(min), z.lte(max));
const withDefault = z._default;
const strictSection = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.prefault(z.strictObject(shape), {} as z.input<z.ZodMiniObject<Shape>>);

export const DEFAULT_NOTES_DIR = '~/notes/daily';

export const getConfigSchema = lazy(() => {
  // `"C:\bank"` is valid JSON, and holds a backspace.
  const hasNoControlCharacters = z.refine<string>((value) => [...value].every((character) => character >= ' '), {
    error: 'holds a control character; in JSON, write each backslash of a path twice, or use /',
  });
  const nonEmptyString = z.string().check(z.minLength(1), hasNoControlCharacters);
  const stringList = z.array(nonEmptyString);
  const notesDirectorySchema = z.union([
    nonEmptyString,
    z.strictObject({ dir: nonEmptyString, format: z.optional(nonEmptyString), projects: z.optional(stringList) }),
  ]);

  return z.strictObject({
    $schema: z.optional(z.string()),
    version: z.optional(z.literal(1)),
    machine: z.optional(nonEmptyString),
    language: z.optional(z.enum(LANGUAGES)),
    projects: withDefault(z.record(nonEmptyString, nonEmptyString), {}),
    notes: strictSection({
      dirs: withDefault(z.array(notesDirectorySchema), [DEFAULT_NOTES_DIR]),
      days: withDefault(integerBetween(0, 31), 2),
      maxAgeDays: withDefault(integerBetween(0, 36_500), 14),
      scope: withDefault(z.enum(['project', 'all']), 'project'),
    }),
    fuelCut: strictSection({
      markers: withDefault(stringList, []),
      scope: withDefault(z.enum(['note', 'section']), 'note'),
      strict: withDefault(z.boolean(), false),
    }),
    briefing: strictSection({ maxChars: withDefault(integerBetween(0, 1_000_000), 6000) }),
    recall: strictSection({ enabled: withDefault(z.boolean(), true) }),
    exclude: withDefault(stringList, []),
    archive: strictSection({ keepDays: withDefault(z.nullable(integerBetween(1, 36_500)), null) }),
    sync: strictSection({
      dir: withDefault(z.nullable(nonEmptyString), null),
      include: withDefault(stringList, ['settings.json', 'CLAUDE.md']),
      keep: withDefault(stringList, []),
      enforce: withDefault(stringList, ['model']),
      trust: withDefault(z.boolean(), false),
      autoPush: withDefault(z.boolean(), false),
      share: withDefault(z.boolean(), false),
      shareTranscripts: withDefault(z.boolean(), false),
    }),
    mail: strictSection({
      dir: withDefault(z.nullable(nonEmptyString), null),
      expiresInDays: withDefault(z.number().check(z.gt(0), z.lte(3650)), 7),
      irreversible: withDefault(stringList, []),
    }),
  });
});

export type ConfigFile = z.output<ReturnType<typeof getConfigSchema>>;
export type NotesDirectoryConfig = ConfigFile['notes']['dirs'][number];
