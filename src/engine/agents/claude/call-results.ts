import { Column, KeyTable } from '../../platform/columns.ts';
import type { Call, Result, TaskEnd } from './entry.ts';

/** Joins calls to their results by call id. Calls are numbered from 1 in the order in which they are added. */
export class CallResults {
  callCount = 0;
  #resultCount = 0;
  readonly #keys = new KeyTable();
  /** By call id key: the latest call under it; some providers use an id again. */
  readonly #latestCalls = new Column();
  /** By call id key: a result that was written before its call. */
  readonly #earlyResults = new Column();
  readonly #stampKeys = new Column();
  /** A repeated record shares the result of its first copy. */
  readonly #firstCopies = new Column();
  readonly #results = new Column();
  readonly #offsets = new Column(Float64Array);
  readonly #lengths = new Column();
  readonly #failures = new Column(Uint8Array);
  /** By result: its background task, and how that ended. */
  readonly #tasks = new Map<number, Pick<Result, 'taskId' | 'taskEnd'>>();
  readonly #resultsByTask = new Map<string, number>();

  addCall({ callId, metadata: stamp }: Call): void {
    const call = ++this.callCount;
    const key = this.#keys.intern(callId);
    const stampKey = this.#keys.intern(stamp.id);
    const previous = this.#latestCalls.get(key);
    const isRepeat = this.#stampKeys.get(previous) === stampKey;
    this.#firstCopies.set(call, isRepeat ? previous : call);
    if (isRepeat) return;
    this.#stampKeys.set(call, stampKey);
    if (!previous) this.#results.set(call, this.#earlyResults.get(key));
    this.#latestCalls.set(key, call);
  }

  addResult({ callId, offset, length, failed, taskId }: Result): void {
    const result = ++this.#resultCount;
    this.#offsets.set(result, offset);
    this.#lengths.set(result, length);
    this.#failures.set(result, Number(failed));
    if (taskId) {
      this.#tasks.set(result, { taskId });
      this.#resultsByTask.set(taskId, result);
    }
    const key = this.#keys.intern(callId);
    const call = this.#latestCalls.get(key);
    if (!call) this.#earlyResults.set(key, result);
    else if (!this.#results.get(call)) this.#results.set(call, result);
  }

  addTaskEnd(taskEnd: TaskEnd): void {
    const { taskId } = taskEnd;
    const result = this.#resultsByTask.get(taskId);
    // A poll has the output, which a notification lacks.
    if (result && (taskEnd.output || !this.#tasks.get(result)?.taskEnd)) this.#tasks.set(result, { taskId, taskEnd });
  }

  findResult(call: number, callId: string): Result | undefined {
    const result = this.#results.get(this.#firstCopies.get(call));
    if (!result) return undefined;
    const failed = this.#failures.get(result) === 1;
    return {
      type: 'result',
      callId,
      failed,
      offset: this.#offsets.get(result),
      length: this.#lengths.get(result),
      ...this.#tasks.get(result),
    };
  }
}
