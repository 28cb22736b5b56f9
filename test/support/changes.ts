import { join } from 'node:path';
import { ProjectSettings } from '../../schemas/config/project.ts';
import { changeTools } from '../../schemas/tools/changes.ts';
import { openRepositories } from '../../workspace/git/index.ts';
import { changeHandlers } from '../../workspace/sandbox/index.ts';
import { TestRepository } from './git.ts';
import { scratchDir } from './scratch.ts';

export const TRACE = 'ab'.repeat(16);

/** The real repository and patch tools, for one event of a project on this repository. */
export function changeToolsOn(repo: TestRepository, { settings = {} as any, event = {}, forge = {} } = {}) {
  const dir = scratchDir();
  const project = {
    name: 'shop',
    ...ProjectSettings.parse({ ...settings, repo: { url: repo.dir, ...settings.repo } }),
  };
  const config: any = {
    dir,
    dataDir: join(dir, 'data'),
    keys: { dir: join(dir, 'keys') },
    projects: new Map([['shop', project]]),
  };
  const connections = new Map([['code', forge]]);
  const repositories = openRepositories(config, connections);
  const handlers: any = { ...repositories.tools, ...changeHandlers({ config, connections, repositories }) };
  const scope: any = {
    project,
    signal: new AbortController().signal,
    event: {
      trace_id: TRACE,
      timestamp: '2024-02-01T00:00:00.000Z',
      source: { connection: 'ci' },
      refs: { commit: repo.commits.at(-1) },
      ...event,
    },
  };
  return {
    config,
    project,
    scope,
    answers: Object.fromEntries(
      Object.keys(handlers).map((tool) => [tool, (args) => handlers[tool](args, scope)]),
    ),
    call: async (tool: string, args = {}) => handlers[tool](changeTools[tool].input.parse(args), scope),
  };
}

export const totalWith = (discount: string) =>
  `exports.total = (subtotal, percent) => {\n  const discount = ${discount};\n  return subtotal - discount;\n};\n`;

export const RIGHT = 'Math.round((subtotal * percent) / 100)';
export const WRONG = 'subtotal * Math.round(percent / 100)';

export const SHOP = {
  'src/total.js': totalWith(RIGHT),
  'test/total.test.js': `require('node:assert').equal(require('../src/total.js').total(2000, 10), 1800);\n`,
};

/** Node may lie outside the system's folders. */
export const NODE_SANDBOX = {
  test: 'node test/total.test.js',
  mounts: [{ dir: process.execPath, at: '/opt/bin/node' }],
  env: { PATH: '/opt/bin:/usr/bin:/bin' },
};

/** Its second commit breaks the test. */
export const brokenShop = () =>
  new TestRepository(
    { files: SHOP, message: 'Start' },
    { files: { 'src/total.js': totalWith(WRONG) }, message: 'Tidy the discount' },
    { files: { 'README.md': '# Shop\n' }, message: 'Add a README' },
  );
