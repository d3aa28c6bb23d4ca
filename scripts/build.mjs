// Writes dist/: one CommonJS bundle per command, and one per `import()`, loaded only when reached.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildWithCapabilities } from './build-capabilities.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const listModuleNames = (directory) =>
  existsSync(path.join(root, directory))
    ? readdirSync(path.join(root, directory), { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.parse(entry.name).name)
    : [];

const commands = listModuleNames('src/cli/commands');
// A file in entries/ replaces the command's usual bundle: it starts without the argument parser.
const bareEntries = listModuleNames('src/cli/entries');
const lazyModules = new Map();

const commandEntries = {
  name: 'command-entries',
  setup(builder) {
    builder.onResolve({ filter: /^commands:/ }, ({ path: name }) => ({ path: name, namespace: 'commands' }));
    builder.onLoad({ filter: /./, namespace: 'commands' }, ({ path: name }) => {
      const names = name.slice('commands:'.length).split(',');
      const imports = names.map(
        (command, index) => `import { register as r${index} } from './commands/${command}.ts';`,
      );
      return {
        resolveDir: path.join(root, 'src/cli'),
        contents: `import { main } from './main.ts';${imports.join('')}main([${names.map((_, index) => `r${index}`)}]);`,
      };
    });
  },
};

const splitAtDynamicImports = {
  name: 'split-at-dynamic-imports',
  setup(builder) {
    builder.onResolve({ filter: /./ }, ({ kind, path: request, importer, resolveDir, namespace }) => {
      if (namespace === 'required') return { path: request, external: true };
      if (request === 'react-devtools-core') return { path: request, namespace: 'empty' };
      // Commander loads this for commands that are separate programs, and ccx has none.
      if (request === 'node:child_process' && importer.includes('commander'))
        return { path: request, namespace: 'empty' };
      if (kind !== 'dynamic-import' || importer.includes('node_modules') || request.startsWith('node:')) return;
      const source = request.startsWith('.') ? path.resolve(resolveDir, request) : request;
      const name = `lazy-${source
        .replace(path.join(root, 'src/'), '')
        .replace(/\.tsx?$/, '')
        .replace(/\W+/g, '-')}`;
      // Ink awaits at its top level, which only an ES module may do.
      const isEsm = source.endsWith('.tsx');
      if (!lazyModules.has(name)) lazyModules.set(name, { source, isEsm, built: false });
      return { path: name, namespace: 'required', pluginData: isEsm };
    });
    // Code restored from bytecode cannot call import(), so bin/load-bundle.cjs does, and returns its promise.
    builder.onLoad({ filter: /./, namespace: 'required' }, ({ path: name, pluginData: isEsm }) => ({
      contents: isEsm
        ? `exports.then = (...handlers) => require('./${name}.mjs').then(...handlers)`
        : `module.exports = require('./${name}.cjs')`,
    }));
    builder.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'export default {}' }));
  },
};

// For each module that imports a built-in's default export, esbuild copies all of its exports at start-up.
const sharedPathImport = {
  name: 'shared-path-import',
  setup(builder) {
    builder.onResolve({ filter: /^node:path$/ }, ({ path: request, importer }) =>
      importer.startsWith(path.join(root, 'src')) ? { path: request, namespace: 'shared' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'shared' }, () => ({
      contents: "export default require('node:path'); export * from 'node:path'",
    }));
  },
};

// Ink measures and segments every cell of every frame, which is most of its time without these fast paths.
const unicodeModule = path.join(root, 'src/ui/state/text/unicode.ts');
const unicodeFastPaths = {
  name: 'unicode-fast-paths',
  setup(builder) {
    builder.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer.includes('node_modules') ? { path: 'getTextWidth as default', namespace: 'unicode' } : undefined,
    );
    builder.onResolve({ filter: /^unicode:segmenter$/ }, () => ({
      path: 'GraphemeSegmenter as "Intl.Segmenter"',
      namespace: 'unicode',
    }));
    builder.onLoad({ filter: /./, namespace: 'unicode' }, ({ path: specifier }) => ({
      resolveDir: root,
      contents: `export { ${specifier} } from ${JSON.stringify(unicodeModule)};`,
    }));
  },
};

const options = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  minify: !process.env.CCX_DEBUG_BUILD,
  platform: 'node',
  target: 'node26',
  mainFields: ['module', 'main'],
  external: ['better-sqlite3'],
  logLevel: 'warning',
  plugins: [commandEntries, sharedPathImport, splitAtDynamicImports],
};
const define = { 'process.env.NODE_ENV': '"production"', CCX_VERSION: JSON.stringify(version) };

const buildScripts = (entryPoints) =>
  buildWithCapabilities({
    ...options,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { ...define, CCX_DIST: '__dirname', 'import.meta.url': '__filename' },
    entryPoints,
  });

async function buildModule(name, source) {
  await buildWithCapabilities({
    ...options,
    format: 'esm',
    plugins: [unicodeFastPaths, ...options.plugins],
    inject: ['unicode:segmenter'],
    // Otherwise esbuild rewrites such literals as `new RegExp()`, which Ink would evaluate once per character.
    supported: { 'regexp-unicode-property-escapes': true },
    outExtension: { '.js': '.mjs' },
    // Yoga fetches its inlined WebAssembly if `fetch` exists, which loads undici. Nothing else in this bundle uses it.
    define: { ...define, CCX_DIST: 'import.meta.dirname', fetch: 'undefined' },
    banner: {
      js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
    },
    entryPoints: { [name]: source },
  });
}

rmSync(path.join(root, 'dist'), { recursive: true, force: true });
await buildScripts({
  'all-commands': `commands:${commands}`,
  // Completion describes every command, so it stays on the bundle that has them all.
  ...Object.fromEntries(commands.filter((name) => name !== 'completion').map((name) => [name, `commands:${name}`])),
  ...Object.fromEntries(bareEntries.map((name) => [name, `./src/cli/entries/${name}.ts`])),
});
writeFileSync(path.join(root, 'dist', 'package.json'), '{ "type": "commonjs" }\n');

for (;;) {
  const pending = [...lazyModules].filter(([, module]) => !module.built);
  if (pending.length === 0) break;
  for (const [, module] of pending) module.built = true;
  await buildScripts(
    Object.fromEntries(pending.filter(([, { isEsm }]) => !isEsm).map(([name, { source }]) => [name, source])),
  );
  for (const [name, { source, isEsm }] of pending) if (isEsm) await buildModule(name, source);
}
