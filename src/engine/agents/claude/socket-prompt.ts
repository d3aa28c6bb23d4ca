// Claude Code records whatever arrives on its socket as a peer's message, so a header identifies the user's prompt.
import type { Prompt } from '../prompt-channel.ts';

const HEADER =
  /^(?:[^\n]{0,100} sent a message[^\n]{0,60}:\n)?The user sent this prompt through ccx \(id ([\w-]+)\):\n/;
const TRAILER = '\n\nThis came from another Claude session';

export function formatSocketPrompt({ id, text }: Prompt): string {
  return `The user sent this prompt through ccx (id ${id}):\n${text}`;
}

/** `content` is the message as sent, or within the text that Claude Code puts around it. */
export function parseSocketPrompt(content: string): Prompt | undefined {
  const [header, id] = HEADER.exec(content) ?? [];
  if (!header || !id) return undefined;
  const body = content.slice(header.length);
  const trailerIndex = header.startsWith('The user') ? -1 : body.lastIndexOf(TRAILER);
  return { id, text: trailerIndex === -1 ? body : body.slice(0, trailerIndex) };
}
