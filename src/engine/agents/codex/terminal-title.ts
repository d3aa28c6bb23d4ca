// A TUI's default title is `NAME | PROJECT`, or `PROJECT` while its thread has no name. A spinner or a status may precede it.
import path from 'node:path';

/** The number of characters that remain when Codex truncates each item. */
const PREFIX_LENGTHS = { name: 45, id: 29, project: 20 };

/** Whether `title` has the thread's name or, as with `terminal_title = ["thread-id"]`, its id. */
export function hasThreadInTitle(
  title: string,
  { id, name }: { readonly id: string; readonly name?: string },
): boolean {
  if (title.includes(id.slice(0, PREFIX_LENGTHS.id))) return true;
  const characters = [...(name ?? '').replace(/\s+/g, ' ').trim()];
  const isLong = characters.length > PREFIX_LENGTHS.name;
  const expected = characters.slice(0, PREFIX_LENGTHS.name).join('').trimEnd();
  return expected !== '' && normalizeTitle(title).includes(` | ${expected}${isLong ? '' : ' | '}`);
}

/** Whether `title` is in the default format, in which it shows the name of a thread that has one. */
export function isDefaultTitle(title: string, projectDirectory: string): boolean {
  const project = path.basename(projectDirectory).slice(0, PREFIX_LENGTHS.project);
  return normalizeTitle(title).split(' | ').at(-1)?.startsWith(project) ?? false;
}

// Puts a separator before every item, and removes the spinner, which is a Braille pattern.
function normalizeTitle(title: string): string {
  return ` | ${title}`.replace(/[\u2800-\u28ff]/g, '').replace(/\s+/g, ' ');
}
