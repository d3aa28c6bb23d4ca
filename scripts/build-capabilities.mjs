// Inlines into each bundle only the agent capabilities that its code loads, and initializes them on first use.
// Inlining all of them defeats tree shaking; separate bundles would duplicate shared classes and module state.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const IMPORT = /^import \{ (\w+) \} from '(.+)';$/gm;
const LOADER = /^ {2}(\w+): \(\) => (\w+),$/gm;
// The first group is the rest of the statement, whose string literals include the capability's name.
const LOAD_CALL = /\b(?:load|find)Capability\((?=([^;]*))/g;

/** Rewrites the loaders in `agents/<id>/adapter.ts`. Adds the name of each capability that it sees to `knownNames`. */
function deferCapabilities(includedNames, knownNames = new Set()) {
  return {
    name: 'defer-capabilities',
    setup(builder) {
      builder.onLoad({ filter: /\/agents\/[^/]+\/adapter\.ts$/ }, ({ path: file }) => {
        const source = readFileSync(file, 'utf8');
        const specifiers = new Map(source.matchAll(IMPORT).map(([, binding, specifier]) => [binding, specifier]));
        const contents = source.replace(IMPORT, '').replace(LOADER, (_, name, binding) => {
          knownNames.add(name);
          if (!includedNames.includes(name))
            return `${name}() { throw new Error('Capability ${name} is not bundled.') },`;
          const module = path.resolve(path.dirname(file), specifiers.get(binding));
          return `${name}: () => require(${JSON.stringify(`deferred:${binding}:${module}`)}).${binding},`;
        });
        return { contents, loader: 'ts' };
      });
      // Requiring the module itself would keep all of its exports.
      builder.onResolve({ filter: /^deferred:/ }, ({ path: request }) => ({ path: request, namespace: 'deferred' }));
      builder.onLoad({ filter: /./, namespace: 'deferred' }, ({ path: request }) => {
        const [, binding, module] = /^deferred:(\w+):(.+)$/.exec(request);
        return { resolveDir: path.dirname(module), contents: `export { ${binding} } from ${JSON.stringify(module)};` };
      });
    },
  };
}

/** esbuild's `build`, for `options.entryPoints` keyed by output name. A first pass finds each bundle's capabilities. */
export async function buildWithCapabilities(options) {
  const knownNames = new Set();
  const { outputFiles } = await build({
    ...options,
    plugins: [deferCapabilities([], knownNames), ...options.plugins],
    minify: false,
    write: false,
  });
  const groups = Map.groupBy(outputFiles, ({ text }) => {
    const calls = Array.from(text.matchAll(LOAD_CALL), ([, statement]) => statement).join();
    return [...knownNames].filter((name) => calls.includes(`"${name}"`)).join();
  });
  await Promise.all(
    groups.entries().map(([names, files]) =>
      build({
        ...options,
        plugins: [deferCapabilities(names.split(',')), ...options.plugins],
        entryPoints: files
          .map((file) => path.parse(file.path).name)
          .map((out) => ({ in: options.entryPoints[out], out })),
      }),
    ),
  );
}
