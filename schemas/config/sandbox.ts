import { z } from 'zod';
import { Name } from '../names.ts';
import { Duration, HttpUrl, oneOrMany } from './values.ts';

export const LONGEST_COMMAND_MS = 30 * 60_000;

const Command = z.string().trim().min(1);

const Mount = z.strictObject({
  dir: z.string().min(1).describe('A folder or file on the machine that runs the sandbox'),
  at: z
    .string()
    .refine((path) => !path.split('/').includes('..') && /[^./]/.test(path), 'name a place without ".."')
    .optional()
    .describe('Where it appears: a path in the checkout, or an absolute one. The same as `dir` unless set'),
});

const Globs = oneOrMany(z.string().min(1)).default([]);

const Registry = HttpUrl.refine(
  (url) => !URL.parse(url)?.username && !URL.parse(url)?.password,
  "leave out the login, which the project's code could read",
);

const Registries = z.strictObject({
  npm: Registry.optional().describe(
    'An npm registry. A kind of project is installed only if its registry is listed',
  ),
  maven: Registry.optional().describe('A Maven repository'),
  pip: Registry.optional().describe("A Python index's `simple` URL"),
  go: Registry.optional().describe('A Go module proxy'),
  others: oneOrMany(Registry)
    .default([])
    .describe('Further hosts that an install may reach, such as where a registry keeps its files'),
});

const commands = {
  test: Command.optional().describe(
    'Runs the tests, and ends with status 0 if they pass. Unless set, the usual one for npm, Maven, pytest or Go',
  ),
  setup: z
    .union([Command, z.literal(false)])
    .optional()
    .describe('Installs the dependencies, in place of the usual way. False installs nothing'),
};

const Service = z.strictObject({
  folder: z
    .string()
    .regex(/^(?!\/)(?!(.*\/)?\.\.(\/|$)).+$/, 'name a folder from the root of the repository, without ".."')
    .optional()
    .describe("Where its commands run. The service's name unless set"),
  ...commands,
});

export const SandboxSettings = z.strictObject({
  ...commands,
  runOn: Name.optional().describe("A pool of `workers`. The hub's own machine unless set"),
  prove: z
    .boolean()
    .default(false)
    .describe("Puts triage's verdicts to the test, by running the failing tests"),
  services: z.record(z.string().min(1), Service).default({}).describe('Parts with tests of their own'),
  registries: Registries.prefault({}).describe('All that an install can reach'),
  setupFiles: Globs.describe('Besides lock and build files, those whose change calls for a new install'),
  cacheMb: z
    .int()
    .min(1)
    .default(2048)
    .describe("For all of the project's installs on each machine's disk, and for an installed $HOME"),
  fixtures: Globs.describe('Files that look secret, but that the tests need'),
  commands: oneOrMany(Command).default([]).describe('Others that need no approval, matched exactly'),
  mounts: z.array(Mount).default([]).describe('Toolchains outside /usr, read-only'),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.coerce.string())
    .default({})
    .describe('Added to PATH, HOME, LANG, CI and REPORTS. Put no secret here'),
  timeout: Duration.refine((ms) => ms >= 1000 && ms <= LONGEST_COMMAND_MS, 'choose between 1s and 30m')
    .prefault('10m')
    .describe('For each install and each run. At most 30m'),
  memoryMb: z
    .int()
    .min(64)
    .default(2048)
    .describe('For each process, and for all together, which is checked twice a second'),
  diskMb: z
    .int()
    .min(1)
    .default(1024)
    .describe('For the checkout with its node_modules, and again for /tmp. Both lie in memory'),
  processes: z.int().min(8).default(512).describe('Threads count too'),
});
export type SandboxSettings = z.infer<typeof SandboxSettings>;
