import { posix } from 'node:path';
import type { SandboxSettings } from '../../schemas/config/sandbox.ts';
import { Refused } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import { oneLine } from '../../text/wording.ts';
import { globMatcher, withContents } from '../git/paths.ts';
import type { Checkout } from './checkout.ts';
import type { Ecosystem, Runner } from './ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems/index.ts';

/** What a `setup` command may install from, besides the files of the known ecosystems. */
const OTHER_DEPENDENCY_FILES =
  /(\.lock|\.lockfile|-lock\.(json|yaml)|\.gradle(\.kts)?|\.versions\.toml|\.csproj|(^|\/)(Cargo\.toml|Gemfile|Pipfile|composer\.json))$/;

export interface Install {
  script: string;
  /** Whether a change of this file calls for a new install. */
  dependsOn(path: string): boolean;
  online: Record<string, string>;
  offline: Record<string, string>;
}

/** How the project, or one of its services, is installed and tested at one commit. */
export interface Plan {
  settings: SandboxSettings;
  service?: string;
  /** From the root of the repository. */
  folder: string;
  install?: Install;
  /** Unset if none is set, and the files show none or several. */
  test?: string;
  select: Runner['select'];
}

/** The only service that the build's job is named after, or else the only one that holds its failing tests. */
export function serviceOf(event: Event, { services }: SandboxSettings): string | undefined {
  const names = [event.refs.service, ...(event.refs.build?.job.split('/') ?? [])];
  const failures = event.type === 'test_result' ? (event.tests?.failures ?? []) : [];
  const places = failures
    .map(({ file, class_name }) => `/${file}/ /${class_name.replaceAll('.', '/')}/`)
    .join(' ');
  const all = Object.entries(services);
  const named = all.filter(([name]) => names.includes(name));
  const found =
    named.length > 0 ? named : all.filter(([name, { folder = name }]) => places.includes(`/${folder}/`));
  return found.length === 1 ? found[0]?.[0] : undefined;
}

function installOf(
  setup: string | false | undefined,
  found: Ecosystem[],
  settings: SandboxSettings,
): Install | undefined {
  const { registries, setupFiles } = settings;
  const listed = (setup ? ECOSYSTEMS : found).filter(({ name }) => registries[name]);
  if (setup === false || (!setup && listed.length === 0)) return undefined;

  const isNamed = globMatcher(withContents(setupFiles));
  const patterns = (setup ? ECOSYSTEMS : listed).map(({ dependencyFiles }) => dependencyFiles);
  if (setup) patterns.push(OTHER_DEPENDENCY_FILES);
  return {
    script: setup ?? listed.map(({ install }) => install).join('\n'),
    dependsOn: (path) => isNamed(path) || patterns.some((pattern) => pattern.test(path)),
    online: Object.assign({}, ...listed.map(({ name, online }) => online(registries[name] ?? ''))),
    offline: Object.assign({}, ...listed.map(({ offline }) => offline)),
  };
}

export async function planFor(
  checkout: Checkout,
  settings: SandboxSettings,
  service?: string,
): Promise<Plan> {
  if (service !== undefined && !Object.hasOwn(settings.services, service))
    throw new Refused(`sandbox.services has no service "${oneLine(service)}"`);
  const own = service === undefined ? undefined : settings.services[service];
  const folder = own?.folder ?? service ?? '.';
  const { test, setup } = own ?? settings;

  const inFolder = (name: string) => posix.join(folder, name);
  const found = ECOSYSTEMS.filter(({ markers }) => markers.some((name) => checkout.has(inFolder(name))));
  const [only] = found.length === 1 ? found : [];
  const runner = await only?.runner((name) => checkout.text(inFolder(name)));
  return {
    settings,
    service,
    folder,
    install: installOf(setup, found, settings),
    test: test ?? runner?.test,
    select: runner?.select ?? (() => []),
  };
}
