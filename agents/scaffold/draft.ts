import { posix } from 'node:path';
import { isTestPath } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import type { Language, SourceFile } from './languages/language.ts';
import { licenceOf, paragraphs } from './languages/text.ts';
import { closestTest, isNamedFor, sourcePath, testPath, testPattern } from './layout.ts';
import { bareNameOf, newPartIn } from './names.ts';
import type { Ticket } from './ticket.ts';

const { basename, dirname, join } = posix;

/** Enough of a file to show its licence, imports and style. */
const HEAD_LINES = 120;

export interface Draft {
  tests?: SourceFile & { framework: string };
  source?: SourceFile;
  /** The test that the new one is modelled on. */
  example?: string;
}

/** The file that the work most likely starts in, and the repository around it. */
export interface Site {
  hub: Hub;
  ticket: Ticket;
  language: Language;
  anchor: string;
  /** All files that match the ticket. */
  located: string[];
}

async function headOf(path: string, hub: Hub, end_line = HEAD_LINES): Promise<SourceFile> {
  const file = await unlessRefused(hub.call('read_file', { path, start_line: 1, end_line }));
  return { path, text: file?.text ?? '' };
}

async function find(globs: string[], hub: Hub): Promise<string[]> {
  const found = await unlessRefused(hub.call('list_dir', { recursive: true, globs, limit: 200 }));
  return found?.paths.filter((path) => !/(^|\/)(node_modules|vendor)\//.test(path)) ?? [];
}

async function filesIn(folder: string, hub: Hub): Promise<string[]> {
  const found = await unlessRefused(
    hub.call('list_dir', { path: folder === '.' ? '' : folder, limit: 5000 }),
  );
  return found?.paths.filter((path) => !path.endsWith('/')) ?? [];
}

const asGlob = (name: string) => name.replace(/[^\w.-]/g, '?') || '?';

/** Looks near the anchor first, so that a large repository's thousands of tests are never listed. */
async function testsNear({ language, anchor, hub }: Site): Promise<string[]> {
  const [folder, stem] = [asGlob(basename(dirname(anchor))), asGlob(bareNameOf(anchor))];
  const near = await find(
    language.testNames.flatMap((name) => [`**/${folder}/**/${name}`, `**/${name.replace('*', `*${stem}*`)}`]),
    hub,
  );
  return near.length > 0
    ? near
    : find(
        language.testNames.map((name) => `**/${name}`),
        hub,
      );
}

async function frameworkOf({ language, anchor, hub }: Site, example: string): Promise<string | undefined> {
  const shownBy = (text: string) => language.frameworks.find(([, sign]) => sign.test(text))?.[0];
  const shown = shownBy(example);
  if (shown || language.manifests.length === 0) return shown ?? language.usualFramework;

  const folders = anchor.split('/').map((_, depth, all) => all.slice(0, depth).map(asGlob).join('/'));
  const manifests = await find(
    folders.slice(0, 20).flatMap((folder) => language.manifests.map((name) => join(folder, name))),
    hub,
  );
  for (const path of manifests.sort((a, b) => b.length - a.length)) {
    const declared = shownBy((await headOf(path, hub, 1000)).text);
    if (declared) return declared;
  }
  return language.usualFramework;
}

const fileOf = (path: string, model: SourceFile, lines: string[]): SourceFile => ({
  path,
  text: `${paragraphs(licenceOf(model.text), lines).join('\n')}\n`,
});

async function draftSource({
  language,
  anchor,
  located,
  ticket,
  hub,
}: Site): Promise<SourceFile | undefined> {
  const name = ticket.kind === 'bug' ? undefined : newPartIn(ticket.summary);
  if (!name || located.some((path) => isNamedFor(name, path))) return undefined;
  const siblings = (await filesIn(dirname(anchor), hub)).filter((path) => !isTestPath(path));
  const path = sourcePath(language, anchor, name, siblings);
  if (!path || isTestPath(path)) return undefined;
  const model = await headOf(anchor, hub);
  return fileOf(path, model, language.writeSource({ path, ticket, model }));
}

/** The pending tests and, if the ticket asks for a new part, its source file. */
export async function draftFiles(site: Site): Promise<Draft> {
  const { language, anchor, ticket, hub } = site;
  const source = await draftSource(site);
  const subject = source?.path ?? anchor;

  const tests = await testsNear(site);
  const example = closestTest(tests, anchor);
  const head = example ? await headOf(example, hub) : { path: '', text: '' };
  const framework = await frameworkOf(site, head.text);
  const pattern = testPattern(language, subject, example);
  const path = testPath(language, pattern, subject, ticket, [
    ...tests,
    ...(await filesIn(dirname(pattern), hub)),
  ]);
  if (!framework || !path) return { source };

  // Beside its source, a test must share that file's package.
  const isBesideSource = dirname(path) === dirname(anchor) && dirname(head.path || '/') !== dirname(path);
  const model = isBesideSource && language.testFolder ? await headOf(anchor, hub) : head;
  const file = fileOf(path, model, language.writeTests({ path, ticket, model }, framework));
  return { source, example, tests: { ...file, framework } };
}
