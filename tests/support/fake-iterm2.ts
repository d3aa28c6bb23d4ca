// Interprets the AppleScript that ccx sends to iTerm2. A statement or a term outside iTerm2's dictionary is an error.

const BUNDLE_ID = 'com.googlecode.iterm2';
const ELEMENTS = { tabs: 'window', sessions: 'tab' };
const PROPERTIES = { tty: 'session', name: 'session' };

/** `layout` has the tty of each session of each tab of each window, front window first. */
export function createFakeIterm2(layout: string[][][], { isRunning = true, isPermitted = true, names = {} } = {}) {
  const state = { isRunning, isActive: false, commands: [], windows: layout.map(createWindow) };

  function createWindow(tabs) {
    const window = { type: 'window' };
    window.tabs = tabs.map((ttys) => {
      const tab = { type: 'tab', parent: window };
      tab.sessions = ttys.map((tty) => ({ type: 'session', parent: tab, tty, name: names[tty] ?? 'zsh' }));
      return Object.assign(tab, { current: tab.sessions[0] });
    });
    return Object.assign(window, { current: window.tabs[0] });
  }

  /** Every statement that reaches the application starts it, and needs the user's consent. */
  function sendEvent() {
    if (!isPermitted) throw new Error('Not authorized to send Apple events to iTerm. (-1743)');
    state.isRunning = true;
  }

  function readTerm(table, term, object) {
    if (table[term] !== object?.type) throw new Error(`Can't get ${term} of ${object?.type}. (-1728)`);
    return object[term];
  }

  /** Each variable is a function, since a loop variable is a reference by index that is resolved on every use. */
  function evaluateExpression(expression, variables) {
    if (/^".*"$/.test(expression)) return expression.slice(1, -1);
    if (variables[expression]) return variables[expression]();
    if (expression === 'it is not running') return !state.isRunning;
    sendEvent();
    if (expression === 'windows') return state.windows;
    if (expression === 'missing value') return undefined;
    if (expression === 'current window') return state.windows[0];
    if (expression === 'current session of current window') return state.windows[0].current.current;
    const [left, right] = expression.split(' is ');
    if (right) return evaluateExpression(left, variables) === evaluateExpression(right, variables);
    const [, term, object] = /^(\w+) of (.+)$/.exec(expression) ?? [];
    if (!term) throw new Error(`Syntax error: ${expression} (-2741)`);
    return readTerm({ ...ELEMENTS, ...PROPERTIES }, term, evaluateExpression(object, variables));
  }

  function runCommand(line, variables) {
    sendEvent();
    const [, selected] = /^select (\w+)$/.exec(line) ?? [];
    const [, created, command] =
      /^(create window|tell current window to create tab) with default profile command (\w+)$/.exec(line) ?? [];
    if (line === 'activate') state.isActive = true;
    else if (selected) {
      // Selecting an object does not select its parent.
      const object = evaluateExpression(selected, variables);
      if (object.parent) object.parent.current = object;
      else state.windows = [object, ...state.windows.filter((window) => window !== object)];
    } else if (created) {
      const container = created === 'create window' ? 'window' : 'tab';
      if (container === 'tab' && state.windows.length === 0) throw new Error("Can't get current window. (-1728)");
      state.commands.push({ container, command: evaluateExpression(command, variables) });
    } else throw new Error(`Syntax error: ${line} (-2741)`);
  }

  /** Returns the value of the `return` statement that ends it, if any. */
  function runBlock(statements, variables) {
    for (const { line, body, elseBody } of statements) {
      const [, name, list] = /^repeat with (\w+) in (.+)$/.exec(line) ?? [];
      const [, condition, inline] = /^if (.+) then ?(.*)$/.exec(line) ?? [];
      let result: string | undefined;
      if (list) {
        for (const index of evaluateExpression(list, variables).keys())
          result ??= runBlock(body, { ...variables, [name]: () => evaluateExpression(list, variables)[index] });
      } else if (condition) {
        result = runBlock(
          evaluateExpression(condition, variables) ? (inline ? [{ line: inline }] : body) : (elseBody ?? []),
          variables,
        );
      } else if (line.startsWith('return ')) result = evaluateExpression(line.slice('return '.length), variables);
      else runCommand(line, variables);
      if (result !== undefined) return result;
    }
    return undefined;
  }

  return {
    state,
    /** The tty of the session that has the keyboard focus. */
    getFocusedTty: () => (state.isActive ? state.windows[0].current.current.tty : undefined),
    /** The result of an `osascript` command line. */
    runOsascript(argv) {
      try {
        const [start, assignment, tell, ...lines] = argv.filter((_, index) => argv[index - 1] === '-e');
        const [, name] = /^set (\w+) to item 1 of argv$/.exec(assignment);
        if (start !== 'on run argv' || tell !== `tell application id "${BUNDLE_ID}"`)
          throw new Error(`Unknown: ${tell}`);
        const output = runBlock(parseBlock(lines, 'end tell'), { [name]: () => argv.at(-1) });
        return { ok: true, exitCode: 0, stdout: `${output ?? ''}\n`, stderr: '' };
      } catch (error) {
        return { ok: false, exitCode: 1, stdout: '', stderr: `execution error: ${error.message}` };
      }
    },
  };
}

/** Consumes `lines` up to and including `terminator`, or up to an `else`. */
function parseBlock(lines: string[], terminator: string) {
  const statements = [];
  while (lines[0] !== 'else') {
    const line = lines.shift();
    if (line === terminator) break;
    if (line === undefined) throw new Error(`Expected "${terminator}". (-2741)`);
    const end = line.startsWith('repeat ') ? 'end repeat' : line.endsWith(' then') ? 'end if' : undefined;
    const body = end && parseBlock(lines, end);
    const hasElse = end === 'end if' && lines[0] === 'else' && lines.shift();
    statements.push({ line, body, elseBody: hasElse ? parseBlock(lines, end) : undefined });
  }
  return statements;
}
