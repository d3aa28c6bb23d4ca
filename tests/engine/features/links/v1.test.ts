import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { expandRelays } from '../../../../src/engine/core/digest/relays.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { readSummarizedTurns } from '../../../../src/engine/features/links/link-state.ts';
import { pruneLinkState } from '../../../../src/engine/features/links/prune.ts';
import { listLinks } from '../../../../src/engine/features/links/store.ts';
import { createUpdate } from '../../../../src/engine/features/links/update.ts';
import { getDataPath } from '../../../../src/engine/platform/paths.ts';
import { DAY } from '../../../../src/engine/platform/time.ts';
import { makeHome } from '../../../support/home.ts';

// The JSON files end in .txt so that the formatter does not change their bytes.
const FIXTURE_DIRECTORY = path.join(import.meta.dirname, '../../../fixtures/v1/synced-link');

test('a link that version 1 synced is read back, and continues with only its undelivered turn', () => {
  const { ctx } = makeHome();
  for (const name of readdirSync(path.join(FIXTURE_DIRECTORY, 'sent'))) {
    cpSync(path.join(FIXTURE_DIRECTORY, 'sent', name), getDataPath(ctx, 'links', 'sent', path.basename(name, '.txt')));
  }
  const linksText = readFileSync(path.join(FIXTURE_DIRECTORY, 'links.json.txt'), 'utf8');
  writeFileSync(getDataPath(ctx, 'links', 'links.json'), linksText.replaceAll('/home/dev', ctx.home));
  const [link] = listLinks(ctx);
  for (const transcript of link.sessions.map(({ location }) => location.path)) {
    mkdirSync(path.dirname(transcript), { recursive: true });
    cpSync(path.join(FIXTURE_DIRECTORY, path.basename(transcript)), transcript);
  }
  pruneLinkState({ ...ctx, now: () => Date.now() + 400 * DAY }, []);

  expect(createUpdate(ctx, link, link.sessions[0])).toBeUndefined();
  expect(createUpdate(ctx, link, link.sessions[1]).text.match(/(?<=\*\*User:\*\*\n> ).*/g)).toEqual([
    'Document the coupons',
  ]);
  expect(readSummarizedTurns(ctx, link, link.sessions[1]).turnCount).toBe(0);
  const events = expandRelays(readSession({ agent: 'claude', path: link.sessions[0].location.path }).events);
  expect(events.filter(({ type }) => type === 'request').map(({ text }) => text)).toEqual([
    'Add a coupon field',
    'Review the cart',
    'Validate coupon codes',
    'Document the coupons',
  ]);
});
