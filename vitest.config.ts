import { defineConfig } from 'vitest/config';

const SYSTEM_TESTS = 'test/**/*.system.test.ts';

export default defineConfig({
  test: {
    // Most tests wait on real programs, so the limits only end a hang.
    testTimeout: 180_000,
    hookTimeout: 900_000,
    maxWorkers: '100%',
    setupFiles: ['test/support/setup.ts'],
    projects: [
      {
        extends: true,
        test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [SYSTEM_TESTS, 'test/fixtures/**'] },
      },
      { extends: true, test: { name: 'system', include: [SYSTEM_TESTS], testTimeout: 600_000 } },
    ],
  },
});
