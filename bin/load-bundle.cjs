// `require` for the bundles in dist/, with a bytecode cache of the functions that previous runs called. Node's compile
// cache holds only top-level code, and loading the bytecode of every function takes three times as long.
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const distDirectory = path.join(__dirname, '..', 'dist');
// Not Node's default in /tmp, where another user could supply the bytecode.
const cacheDirectory = path.join(distDirectory, 'compile-cache');
/** The share of runs that add the functions that they compiled to a valid cache. */
const CACHE_UPDATE_RATE = 1 / 16;
const HEADER_BYTES = 16;
/** Slow to load, and most commands that import one never call it. */
const DEFERRED_BUILTIN = /^node:(?:child_process|crypto|net|os|readline|sqlite|v8|zlib|\w+\/promises)$/;

const modules = new Map();

function loadBundle(id) {
  if (id.endsWith('.mjs')) {
    require('node:module').enableCompileCache(cacheDirectory);
    return import(require('node:url').pathToFileURL(path.join(distDirectory, id)));
  }
  if (DEFERRED_BUILTIN.test(id)) return deferBuiltin(id);
  if (!id.endsWith('.cjs')) return require(id);
  return modules.getOrInsertComputed(path.resolve(distDirectory, id), (filename) => {
    const module = { exports: {} };
    compileBundle(filename).runInThisContext()(module, module.exports, loadBundle, filename, distDirectory);
    return module;
  }).exports;
}

/** Loads `id` when an export is first read. The proxy is the prototype, which esbuild's interop wrapper preserves. */
function deferBuiltin(id) {
  const get = (_, name) => (name === '__esModule' ? undefined : process.getBuiltinModule(id)[name]);
  return Object.create(new Proxy({}, { get }));
}

function compileBundle(filename) {
  const source = `(function(module,exports,require,__filename,__dirname){${fs.readFileSync(filename, 'utf8')}\n})`;
  // V8 checks only a source's length, so the name distinguishes builds.
  const revision = `${fs.statSync(filename).ctimeMs}-${process.version}`;
  const cacheFile = path.join(cacheDirectory, `${path.basename(filename)}-${revision}`);
  const script = new Script(source, { filename, cachedData: readBytecode(cacheFile) });
  if (script.cachedDataRejected !== false || Math.random() < CACHE_UPDATE_RATE) {
    const header = createBytecodeHeader();
    // V8 would reject bytecode that was serialized after a flag changed.
    process.once('exit', () => header.equals(createBytecodeHeader()) && writeBytecode(cacheFile, script));
  }
  return script;
}

// V8 crashes on corrupt bytecode. Comparing two copies detects that in less time than loading a checksum module takes.
function readBytecode(cacheFile) {
  try {
    const copies = fs.readFileSync(cacheFile);
    const bytecode = copies.subarray(0, copies.length / 2);
    return bytecode.equals(copies.subarray(bytecode.length)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function writeBytecode(cacheFile, script) {
  try {
    fs.mkdirSync(cacheDirectory, { recursive: true });
    fs.accessSync(cacheDirectory, fs.constants.W_OK);
    const bytecode = script.createCachedData();
    fs.writeFileSync(cacheFile, Buffer.concat([bytecode, bytecode]));
  } catch {
    // A read-only install only starts more slowly.
  }
}

/** The header holds a hash of V8's flags. */
function createBytecodeHeader() {
  return new Script('').createCachedData().subarray(0, HEADER_BYTES);
}

module.exports = loadBundle;
