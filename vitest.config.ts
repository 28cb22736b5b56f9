import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000 } } };
/** For tests that start several large programs, while the files beside them do the same. */
const longTimeouts = { testTimeout: 180_000, hookTimeout: 300_000, expect: { poll: { timeout: 60_000 } } };
const CHAOS = 'test/real/chaos.test.ts';

export default defineConfig({
  test: {
    // One more than two cores, since many tests mostly wait.
    maxWorkers: 3,
    globalSetup: 'test/support/setup.ts',
    projects: [
      {
        test: {
          ...timeouts,
          name: 'default',
          exclude: [
            '**/node_modules/**',
            'dist/**',
            '.ci/**',
            'test/real/**',
            'test/browser/**',
            'test/samples/**',
            'test/model/**',
            'examples/**',
          ],
        },
      },
      // Needs the programs that .ci/run installs.
      { test: { ...longTimeouts, name: 'real', include: ['test/real/**/*.test.ts'], exclude: [CHAOS] } },
      // Needs those too, and a network namespace of its own.
      { test: { ...timeouts, name: 'chaos', include: [CHAOS] } },
      // Needs Chromium on PATH.
      { test: { ...longTimeouts, name: 'browser', include: ['test/browser/**/*.test.ts'] } },
      // Needs llama.cpp and a model, which test/model/run installs.
      { test: { ...timeouts, name: 'model', include: ['test/model/**/*.test.ts'] } },
      // Needs a folder of public samples, named by SIGNALBOX_SAMPLES.
      { test: { ...timeouts, name: 'samples', include: ['test/samples/**/*.test.ts'] } },
    ],
  },
});
