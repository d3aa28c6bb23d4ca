import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import type { Task } from '../events.ts';

export type TaskRow = readonly [id: string, task: Task];

/** The task list as Claude's tools change it: TodoWrite replaces it, the others change one task. */
export class TaskList {
  private readonly tasks: Map<string, Task>;

  constructor(rows: readonly TaskRow[] = []) {
    this.tasks = new Map(rows);
  }

  get rows(): TaskRow[] {
    return [...this.tasks];
  }

  /** Applies one successful call, and returns the whole list. */
  apply(tool: string, input: JsonObject, result: JsonObject): Task[] {
    if (tool === 'TodoWrite') {
      this.tasks.clear();
      return asArray(input.todos)
        .map(asObject)
        .map((todo) => ({ text: asString(todo.content) ?? '', status: parseTaskStatus(todo.status) ?? 'pending' }));
    }
    const rawId = tool === 'TaskCreate' ? asObject(result.task).id : input.taskId;
    const id = typeof rawId === 'string' || typeof rawId === 'number' ? String(rawId) : String(this.tasks.size + 1);
    // Claude empties a list once all of its tasks are completed.
    if (tool === 'TaskCreate' && this.tasks.values().every(({ status }) => status === 'completed')) this.tasks.clear();
    const previous = this.tasks.get(id);
    const text = asString(input.subject) ?? previous?.text;
    if (input.status === 'deleted') this.tasks.delete(id);
    else if (text) this.tasks.set(id, { text, status: parseTaskStatus(input.status) ?? previous?.status ?? 'pending' });
    return [...this.tasks.values()];
  }

  /**
   * Applies the result of TaskList, which shows teammates' changes too, or of creating or deleting a team, which has its
   * own list. Returns the whole list if it changed.
   */
  replace(tool: string, result: JsonObject): Task[] | undefined {
    if (tool === 'TaskList' ? !Array.isArray(result.tasks) : result.success === false) return undefined;
    const previous = JSON.stringify(this.rows);
    this.tasks.clear();
    for (const { id, subject, status } of asArray(result.tasks).map(asObject)) {
      this.tasks.set(String(id), { text: asString(subject) ?? '', status: parseTaskStatus(status) ?? 'pending' });
    }
    return JSON.stringify(this.rows) === previous ? undefined : [...this.tasks.values()];
  }
}

function parseTaskStatus(status: unknown): Task['status'] | undefined {
  return status === 'pending' || status === 'in_progress' || status === 'completed' ? status : undefined;
}
