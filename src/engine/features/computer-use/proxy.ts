// JSON-RPC is relayed by hand: an MCP library would reshape the runtime's messages and drop their `_meta`.

import { randomUUID } from 'node:crypto';
import { claude } from '../../agents/claude/descriptor.ts';
import { isIdle } from '../../agents/claude/live.ts';
import {
  buildApprovalResponse,
  buildEndTurnCall,
  END_TURN_TOOL,
  RUNTIME_TOOLS,
  type TurnIds,
  withTurn,
} from '../../agents/codex/computer-use.ts';
import type { Context } from '../../platform/context.ts';
import { formatErrorText } from '../../platform/errors.ts';
import { version } from '../../platform/install.ts';
import { asObject, type JsonObject } from '../../platform/json.ts';
import type { Runtime } from './runtime.ts';

const METHOD_NOT_FOUND = -32601;
const IDLE_POLL_MS = 250;

const END_TURN = {
  name: END_TURN_TOOL,
  description: 'Release what the runtime holds for this turn, such as tabs. It also happens when the turn ends.',
  inputSchema: { type: 'object', properties: {} },
};

/** An MCP server that proxies the computer-use runtime, and starts it at the first call. */
export class ComputerUseProxy {
  private readonly ctx: Context;
  private readonly toClient: (message: object) => void;
  private readonly sessionId = randomUUID();
  /** The runtime's requests that the client has yet to answer, under ids that a restart cannot repeat. */
  private readonly pendingRequests = new Map<unknown, { request: JsonObject; runtime: Runtime }>();
  private initializeParams: JsonObject = {};
  private runtime: Promise<Runtime> | undefined;
  private turn: TurnIds | undefined;
  private callsInFlight = 0;

  constructor(ctx: Context, toClient: (message: object) => void) {
    this.ctx = ctx;
    this.toClient = (message) => toClient({ jsonrpc: '2.0', ...message });
  }

  async handleMessage(message: JsonObject): Promise<void> {
    const { id, method } = message;
    if (method === undefined) this.forwardResponse(message);
    else if (id !== undefined)
      this.toClient({ ...(await this.handleRequest(id, method, asObject(message.params))), id });
    else if (method !== 'notifications/initialized') (await this.getRunningRuntime())?.send(message);
  }

  async close(): Promise<void> {
    await this.endTurn();
    await (await this.getRunningRuntime())?.stop();
  }

  private async handleRequest(id: unknown, method: unknown, params: JsonObject): Promise<object> {
    switch (method) {
      case 'initialize': {
        this.initializeParams = params;
        const serverInfo = { name: 'ccx-computer-use', version };
        return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
      }
      case 'ping':
        return { result: {} };
      case 'tools/list':
        return { result: { tools: [...RUNTIME_TOOLS, END_TURN] } };
      case 'tools/call':
        if (params.name !== END_TURN_TOOL) return this.callTool(id, params);
        await this.endTurn();
        return { result: { content: [] } };
      default:
        return { error: { code: METHOD_NOT_FOUND, message: `Method not found: ${method}` } };
    }
  }

  private async callTool(id: unknown, params: JsonObject): Promise<object> {
    this.callsInFlight += 1;
    try {
      this.runtime ??= this.start();
      const runtime = await this.runtime;
      this.turn ??= this.beginTurn();
      return await runtime.request(id, 'tools/call', withTurn(params, this.turn, randomUUID()));
    } catch (error) {
      return { result: { isError: true, content: [{ type: 'text', text: formatErrorText(error) }] } };
    } finally {
      this.callsInFlight -= 1;
    }
  }

  // A Stop hook would miss an interrupt, and would show an error in every turn to a user who turns this server off.
  private beginTurn(): TurnIds {
    const turn = { session_id: this.sessionId, turn_id: randomUUID() };
    const { dir } = claude.getDefaultHome(this.ctx);
    const poll = setInterval(() => {
      if (this.turn !== turn) clearInterval(poll);
      else if (this.callsInFlight === 0 && isIdle(dir, process.ppid)) void this.endTurn();
    }, IDLE_POLL_MS);
    return turn;
  }

  private async start(): Promise<Runtime> {
    const resetRuntime = (): void => {
      this.runtime = undefined;
      this.turn = undefined;
    };
    const capabilities = asObject(this.initializeParams.capabilities);
    // An empty `elicitation` means forms in MCP, but the runtime requires the `form` key.
    const elicitation = capabilities.elicitation && { form: {}, ...asObject(capabilities.elicitation) };
    const initializeParams = { ...this.initializeParams, capabilities: { ...capabilities, elicitation } };
    try {
      const { startRuntime } = await import('./runtime.ts');
      return await startRuntime(this.ctx, initializeParams, {
        onMessage: (...args) => this.forwardToClient(...args),
        onEnd: resetRuntime,
      });
    } catch (error) {
      resetRuntime();
      throw error;
    }
  }

  private forwardToClient(message: JsonObject, runtime: Runtime): void {
    if (message.id !== undefined) {
      const id = randomUUID();
      this.pendingRequests.set(id, { request: message, runtime });
      this.toClient({ ...message, id });
    } else if (message.method === 'notifications/cancelled') {
      const params = asObject(message.params);
      const [requestId] =
        [...this.pendingRequests].findLast(([, { request }]) => request.id === params.requestId) ?? [];
      if (this.pendingRequests.delete(requestId)) this.toClient({ ...message, params: { ...params, requestId } });
    } else this.toClient(message);
  }

  private forwardResponse(response: JsonObject): void {
    const { request, runtime } = this.pendingRequests.get(response.id) ?? {};
    if (!request || !runtime) return;
    this.pendingRequests.delete(response.id);
    const isApproval = request.method === 'elicitation/create' && response.result;
    const result = isApproval
      ? buildApprovalResponse(asObject(request.params), asObject(response.result))
      : response.result;
    runtime.send({ ...response, id: request.id, result });
  }

  private async endTurn(): Promise<void> {
    const { turn } = this;
    this.turn = undefined;
    if (!turn) return;
    const id = randomUUID();
    (await this.getRunningRuntime())?.send({
      id,
      method: 'tools/call',
      params: withTurn(buildEndTurnCall(turn), turn, id),
    });
  }

  private async getRunningRuntime(): Promise<Runtime | undefined> {
    return this.runtime?.catch(() => undefined);
  }
}
