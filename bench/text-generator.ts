// Seeded text for synthetic sessions. Word frequencies follow Zipf's law, as in real text, so rare words occur by chance too.

const COMMON = 'the a to and of in it is for that with on this now should can then when after before each from'.split(
  ' ',
);
const SYLLABLES = 'ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu ler mon tis gra ph'.split(' ');
const CHINESE = [...'检查处理用户订单缓存队列配置数据接口测试边界情况修改返回结果'];
const VOCABULARY_SIZE = 4000;

export type TextGenerator = ReturnType<typeof createTextGenerator>;

export function createTextGenerator(seed: number) {
  let state = seed >>> 0 || 1;
  const random = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const getRandomInt = (min: number, max: number): number => min + Math.floor(random() * (max - min + 1));
  const selectRandom = <Item>(items: readonly Item[]): Item => items[getRandomInt(0, items.length - 1)] as Item;
  const generateStrings = (count: number, generate: () => string): string[] => Array.from({ length: count }, generate);
  const words = generateStrings(VOCABULARY_SIZE, () =>
    generateStrings(getRandomInt(2, 3), () => selectRandom(SYLLABLES)).join(''),
  );
  const generateWord = (): string => words[Math.floor(VOCABULARY_SIZE ** random()) - 1] ?? '';
  const generateSentence = (): string =>
    random() < 0.1
      ? `${generateStrings(getRandomInt(6, 16), () => selectRandom(CHINESE)).join('')}。`
      : `${generateStrings(getRandomInt(6, 16), () => (random() < 0.5 ? selectRandom(COMMON) : generateWord())).join(' ')}. `;
  const generatePath = (): string => `src/${selectRandom(words.slice(0, 20))}/${selectRandom(words.slice(20, 45))}.ts`;
  const code = generateStrings(
    40_000,
    () => `  const ${generateWord()} = await ${generateWord()}("${generateWord()}", ${getRandomInt(0, 9999)});\n`,
  ).join('');

  return {
    random,
    getRandomInt,
    generateWord,
    generatePath,
    commonWord: words[0] ?? '',
    generateSentences: (sentences: number): string => generateStrings(sentences, generateSentence).join('').trim(),
    generateCode(length: number): string {
      const start = getRandomInt(0, code.length - length);
      return code.slice(start, start + length);
    },
  };
}
