// The MCP server that gives Claude Code the ChatGPT app's computer-use runtime. Every session starts one.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ComputerUseProxy } from '../../engine/features/computer-use/proxy.ts';
import { createSystemContext } from '../../engine/platform/context.ts';
import { parseObject } from '../../engine/platform/json.ts';
import { createStopSignal } from '../jobs/signals.ts';

const CLOSE_MS = 5000;

const proxy = new ComputerUseProxy(createSystemContext(), (message) =>
  process.stdout.write(`${JSON.stringify(message)}\n`),
);
process.stdout.on('error', () => {});

createInterface({ input: process.stdin, signal: createStopSignal() })
  .on('line', (line) => void proxy.handleMessage(parseObject(line) ?? {}))
  .on('close', async () => {
    // Exiting also ends a runtime that is still starting.
    await Promise.race([proxy.close(), sleep(CLOSE_MS)]);
    process.stdout.write('', () => process.exit());
  });
