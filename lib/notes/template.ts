// Fills in a daily note's template as Obsidian would.
import { basename } from 'node:path';
import { detectLocale, formatWithMoment } from './moment.ts';

/** `{{title}}`, `{{date}}`, `{{time:HH:mm}}`, `{{date+1d:dddd}}`, `{{yesterday}}` */
const PLACEHOLDER =
  /\{\{\s*(title|date|time|yesterday|tomorrow)\s*(?:([+-]\d+)([yQMwdhms])?)?\s*(?::([^{}]+?))?\s*\}\}/gi;
/** Templater's two common calls. Baton runs no script, so any other call is left for Templater. */
const TEMPLATER_TITLE = /<%[ _-]*tp\.file\.title[ _-]*%>/g;
const TEMPLATER_DATE = /<%[ _-]*tp\.(?:date\.now|file\.creation_date)\((?:["']([^"']*)["'](?:, *(-?\d+))?)?\)[ _-]*%>/g;
const DAY_OFFSETS: Record<string, number> = { yesterday: -1, tomorrow: 1 };

interface TemplateContext {
  /** The note's path, as `format` produces it. */
  name: string;
  format: string;
  /** Other note names, for detecting the vault's locale. */
  examples: string[];
  now: number;
}

export function fillTemplate(template: string, { name, format, examples, now }: TemplateContext): string {
  const locale = detectLocale(format, examples);
  const title = basename(name);
  return template
    .replace(PLACEHOLDER, (_, placeholder: string, shift?: string, unit?: string, customFormat?: string) => {
      const word = placeholder.toLowerCase();
      if (word === 'title') return title;
      const defaultFormat = word === 'time' ? 'HH:mm' : basename(format);
      const offset = DAY_OFFSETS[word] ?? Number(shift ?? 0);
      return formatWithMoment(now, customFormat ?? defaultFormat, locale, offset, unit);
    })
    .replace(TEMPLATER_TITLE, () => title)
    .replace(TEMPLATER_DATE, (_, customFormat = 'YYYY-MM-DD', shift = 0) =>
      formatWithMoment(now, customFormat, locale, Number(shift)),
    );
}
