import type { Environment } from './context.ts';

export type Language = 'en' | 'zh';

export function getLanguage(env: Environment = process.env): Language {
  const locale = env.CCX_LANG || env.LC_ALL || env.LC_MESSAGES || env.LANG || '';
  return /^zh/i.test(locale) ? 'zh' : 'en';
}

/**
 * A feature's messages in the process's language, resolved on each access.
 * Chinese is typed as the shape of English, so a missing key fails the type check.
 */
export function defineMessages<Messages extends object>(en: Messages, zh: NoInfer<Messages>): Messages {
  return new Proxy(en, { get: (_, key) => (getLanguage() === 'zh' ? zh : en)[key as keyof Messages] });
}

/** English only: `pluralize(2, 'turn')` is "2 turns". */
export function pluralize(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}
