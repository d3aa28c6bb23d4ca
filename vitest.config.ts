import { defineConfig } from 'vitest/config';

const shared = { setupFiles: ['tests/support/clean-environment.ts'] };

export default defineConfig({
  test: {
    globalSetup: ['tests/support/build-once.ts'],
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['tests/**/*.test.{ts,tsx}'],
          exclude: ['tests/hosts/**', 'tests/faults/**'],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'faults',
          include: ['tests/faults/**/*.test.ts'],
          setupFiles: [...shared.setupFiles, 'tests/faults/interceptor.ts'],
          testTimeout: 300_000,
        },
      },
      {
        test: {
          ...shared,
          name: 'hosts',
          include: ['tests/hosts/**/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 120_000,
          // The agents' interfaces drop input while they redraw, which a loaded machine makes likely.
          retry: 1,
        },
      },
    ],
  },
});
