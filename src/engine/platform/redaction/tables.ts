// Finds values that a line above them names: a table's column, or the entries of a Kubernetes Secret.
import { getSensitivity } from './names.ts';
import { getLinePrefix, type SecretRange } from './pattern-rule.ts';
import { isPasswordShaped, isPlaceholder, isPlainData, isRandom } from './values.ts';

const COLUMN_NAME =
  /(?:password|passwd|secret|token|api[ _]?key|access key|密码)(?=["` ]{0,40}(?:[,|\t)]|\r?$)| {2})/gim;
const CELL = /[^\s,|"'`()](?:[^\s,|"'`]| (?![ |]))*(?<![\s);])/g;
const KUBERNETES_SECRET = /^[+ ]{0,8}kind: Secret\r?$/gm;
const MAX_LINE_LENGTH = 2000;

export function findColumnSecrets(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (let match = COLUMN_NAME.exec(text); match; match = COLUMN_NAME.exec(text)) {
    const [header, ...rows] = readTable(text, match.index - getLinePrefix(text, match.index, 400).length);
    const sensitivities = header?.cells.map(({ value }) => getSensitivity(value)) ?? [];
    for (const { cells } of rows) {
      for (const [column, { value, start }] of cells.entries()) {
        const sensitivity = sensitivities[column];
        if (
          !sensitivity ||
          sensitivity === 'public' ||
          isPlaceholder(value) ||
          isPlainData(value) ||
          /[\s(:]/.test(value)
        )
          continue;
        if (isRandom(value) || isPasswordShaped(value))
          ranges.push({ kind: 'secret', start, end: start + value.length });
      }
    }
    COLUMN_NAME.lastIndex = Math.max(COLUMN_NAME.lastIndex, (rows.at(-1) ?? header)?.end ?? 0);
  }
  return text.includes('kind: Secret') ? [...ranges, ...findManifestSecrets(text)] : ranges;
}

interface Row {
  readonly cells: readonly { value: string; start: number }[];
  readonly end: number;
}

/** The line at `start` and those after it that have as many cells, without rules such as `|---|`. */
function readTable(text: string, start: number): Row[] {
  const rows: Row[] = [];
  for (let offset = start; offset < text.length;) {
    const [line = ''] = text.slice(offset, offset + MAX_LINE_LENGTH).split('\n', 1);
    const cells = [...line.matchAll(CELL)].map(({ 0: value, index }) => ({ value, start: offset + index }));
    offset += line.length + 1;
    if (rows.length > 0 && /^[\s|+:=-]+$/.test(line)) continue;
    if (rows[0] && cells.length !== rows[0].cells.length) break;
    rows.push({ cells, end: offset - 1 });
    if (cells.length < 2 || line.length === MAX_LINE_LENGTH) break;
  }
  return rows;
}

function findManifestSecrets(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  let documentStart = 0;
  for (const document of text.split(/(?=^---)/m)) {
    const blocks =
      document.search(KUBERNETES_SECRET) < 0
        ? []
        : document.matchAll(/^[+ ]{0,8}(?:stringData|data):\r?\n(?:\+? {2,12}[\w.-]+: .*\r?(?:\n|$))+/gm);
    for (const block of blocks) {
      for (const { 0: value, index } of block[0].matchAll(/(?<=: ["']?)[^\s"']{8,}/g)) {
        const start = documentStart + block.index + index;
        if (!isPlaceholder(value) && (isRandom(value) || isPasswordShaped(value)))
          ranges.push({ kind: 'secret', start, end: start + value.length });
      }
    }
    documentStart += document.length;
  }
  return ranges;
}
