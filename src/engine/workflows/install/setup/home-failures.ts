import type { AgentHome } from '../../../agents/agent.ts';
import { hasUnfinishedOperation } from '../../../core/operations/paths.ts';
import type { Step } from '../../../core/operations/plan.ts';
import { formatHomeLabel } from '../../../features/links/hook-status.ts';
import type { Context } from '../../../platform/context.ts';
import { formatErrorText } from '../../../platform/errors.ts';
import { redact } from '../../../platform/redact.ts';

/** The homes that setup or uninstall could not change, so that one home's failure stops no other. */
export class HomeFailures {
  readonly #messages = new Map<string, string>();
  #hasStepFailed = false;

  /** One line per failed home, naming the cause. */
  get messages(): string[] {
    return [...this.#messages.values()];
  }

  has(home: AgentHome): boolean {
    return this.#messages.has(home.dir);
  }

  /** The steps that `planSteps` returns, or none once `home` has failed in planning or in one of them. */
  async planHome(home: AgentHome, planSteps: () => Step[] | Promise<Step[]>): Promise<Step[]> {
    if (this.has(home)) return [];
    try {
      return (await planSteps()).map((step) => this.#watchStep(home, step));
    } catch (error) {
      this.#record(home, error);
      return [];
    }
  }

  /** Runs `attempt`, which plans and applies. A failed step reverts the operation, so it is repeated without that home. */
  async retryWithoutFailed<Result>(
    ctx: Context,
    attempt: (isRetry: boolean) => Promise<Result>,
    isRetry = false,
  ): Promise<Result> {
    this.#hasStepFailed = false;
    try {
      return await attempt(isRetry);
    } catch (error) {
      if (!this.#hasStepFailed || hasUnfinishedOperation(ctx)) throw error;
      return this.retryWithoutFailed(ctx, attempt, true);
    }
  }

  #watchStep(home: AgentHome, step: Step): Step {
    const apply: Step['apply'] = async (...args) => {
      try {
        await step.apply(...args);
      } catch (error) {
        this.#record(home, error);
        this.#hasStepFailed = true;
        throw error;
      }
    };
    // One agent's homes may share files through symlinks, so only different agents run concurrently.
    return { ...step, apply, queue: home.agent };
  }

  #record(home: AgentHome, error: unknown): void {
    this.#messages.set(home.dir, `${formatHomeLabel(home)}: ${redact(formatErrorText(error))}`);
  }
}
