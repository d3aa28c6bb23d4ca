import * as fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { flattenSettings, withSettings } from '../../../../src/engine/agents/codex/config-settings.ts';
import { makeCodexHome } from './codex-home.ts';

const CONFIG_PATH = '.codex/config.toml';
const PROFILE = `model_provider = "lab"
model = "tiny"
model_context_window = 8192
model_reasoning_effort = "low"
[mcp_servers.docs]
command = "serve"
[model_providers.lab]
name = "Lab"
experimental_bearer_token = "made-up-value"
`;

function createProfileHome() {
  const home = makeCodexHome();
  const original = `model_context_window = 200000 # large\n${home.read(CONFIG_PATH)}`;
  home.write(CONFIG_PATH, original);
  home.write('.codex/tiny.config.toml', PROFILE);
  return { ...home, original, readConfig: () => parse(home.read(CONFIG_PATH)) };
}

test("a profile's settings apply until the next switch, and the provider that it defines stays", async () => {
  const home = createProfileHome();
  const { stdout } = await home.ccx(['provider', 'switch', 'tiny', '--yes']);
  expect(stdout).toContain('model_context_window = 8192');
  expect(stdout).not.toContain('made-up-value');
  expect(home.readConfig()).toMatchObject(parse(PROFILE));

  await home.ccx(['provider', 'switch', 'alpha', '--yes']);
  const expected = parse(home.original);
  Object.assign(expected.model_providers, parse(PROFILE).model_providers);
  expect(home.readConfig()).toEqual(expected);
  expect(home.read(CONFIG_PATH)).toContain('200000 # large');
});

test("a rollback restores a profile's settings after Codex has edited the file", async () => {
  const home = createProfileHome();
  await home.ccx(['provider', 'switch', 'tiny', '--yes']);
  const addition = '\n[notice]\nseen = true\n';
  home.write(CONFIG_PATH, home.read(CONFIG_PATH) + addition);
  expect((await home.ccx(['rollback', '--yes'])).exitCode).toBe(0);
  expect(home.readConfig()).toEqual(parse(home.original + addition));
});

test('setting and removing keys changes only those keys, in any table syntax', async () => {
  const text = [
    '# top',
    'a = """\n[t]\nb = 1 # text\n"""',
    'inline = { a = 1, deep = { b = "#" } } # kept',
    'dotted.a = [\n 1, # one\n]',
    "[t] # it's a table",
    '"q.k" = \'x\'',
    '[[list]]',
    'a = 1',
    '[u.deep]',
    'b = true',
  ].join('\n');
  const paths = ['', 'inline.', 'inline.deep.', 'dotted.', 't.', 'u.', 'u.deep.', 'new."x y".'].flatMap((table) =>
    ['a', 'b', '"q.k"'].map((key) => table + key),
  );
  const edits = fc.array(fc.tuple(fc.constantFrom(...paths), fc.constantFrom(undefined, '7', '"#\\n"', '[1, 2]')));
  const property = fc.property(edits, fc.constantFrom('\n', '\r\n'), (entries, newline) => {
    const original = text.replaceAll('\n', newline);
    const edited = withSettings(original, 'config.toml', new Map(entries));
    const expected = [...new Map([...flattenSettings(parse(original)), ...entries])].filter(([, value]) => value);
    expect(flattenSettings(parse(edited))).toEqual(new Map(expected));
    expect(edited).toContain(`# top${newline}`);
  });
  await fc.assert(property, { seed: 12, numRuns: 200 });
});
