import type { Conversation } from '../engine/agents/reader.ts';
import { renderMarkdownBlocks, renderMarkdownHeader } from '../engine/core/sessions/markdown.ts';
import type { Session } from '../engine/core/sessions/session.ts';
import { printStyled, writeOutput } from './output.ts';

const WRITE_CHARACTERS = 64 * 1024;

/** Writes in chunks with backpressure, so that memory stays small and `| head` ends it early. */
export async function printFullSession(session: Session, conversation: Conversation, full?: boolean): Promise<void> {
  let text = renderMarkdownHeader(session, conversation);
  for (const { heading, chunks } of renderMarkdownBlocks(session, conversation, { full })) {
    text += `\n\n${heading}`;
    for (const chunk of chunks) {
      text += chunk;
      if (text.length <= WRITE_CHARACTERS) continue;
      await writeOutput(text);
      text = '';
    }
  }
  printStyled(text);
}
