import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import type { Repository } from '../repository.ts';
import { add, FileLinks } from '../source/file-links.ts';
import { isComment, type Section, sectionsOf } from '../source/sections.ts';
import { WordFinder } from '../source/word-finder.ts';

const STEPS = 4;
/** How much of its weight a file or function hands on, and how many do so at each step. */
const HANDED_ON = 0.6;
const FILES_A_STEP = 25;
const FUNCTIONS_A_STEP = 200;
const REPORTED = { files: 150, functions: 300 };

type Start = ParsedArguments<'follow_references'>['starts'][number];

interface Source {
  path: string;
  /** With comments blanked. */
  lines: string[];
  sections: Section[];
}

/** Overloads are one function. */
interface Callable {
  path: string;
  name: string;
  code: string;
}

const heaviest = <Key>(weights: Map<Key, number>, count: number): [Key, number][] =>
  [...weights].sort((a, b) => b[1] - a[1]).slice(0, count);

const codeOf = ({ lines }: Source, { start, end }: Section): string => lines.slice(start, end).join('\n');

/** Lets weight flow from the starts along links, and gives all that passed through each node. */
async function spread<Node>(
  starts: Map<Node, number>,
  width: number,
  linksOf: (node: Node) => Promise<Map<Node, number>> | Map<Node, number>,
): Promise<Map<Node, number>> {
  const passed = new Map(starts);
  let front = starts;
  for (let step = 0; step < STEPS; step++) {
    const sources = heaviest(front, width);
    const allLinks = await Promise.all(sources.map(([node]) => linksOf(node)));
    front = new Map();
    for (const [index, links] of allLinks.entries()) {
      const total = [...links.values()].reduce((sum, strength) => sum + strength, 0);
      const share = (HANDED_ON * (sources[index]?.[1] ?? 0)) / Math.max(total, 1);
      for (const [node, strength] of links) add(front, node, share * strength);
    }
    for (const [node, weight] of front) add(passed, node, weight);
  }
  return passed;
}

/** Lines drift between a build and a revision, so a name outranks a line. */
function sectionAt({ sections }: Source, { line = 0, name }: Start): { section?: Section; exact: boolean } {
  const atLine = sections.find(({ start, end }) => start < line && line <= end);
  const named = sections.find((section) => section.name === name);
  if (named && atLine?.name !== name) return { section: named, exact: false };
  return !name || named ? { section: atLine, exact: atLine !== undefined } : { exact: false };
}

function callablesByName(sources: Iterable<Source>): Map<string, Callable[]> {
  const byName = new Map<string, Callable[]>();
  for (const source of sources) {
    for (const section of source.sections) {
      const namesakes = byName.get(section.name) ?? [];
      byName.set(section.name, namesakes);
      const overloaded = namesakes.at(-1);
      if (overloaded?.path === source.path) overloaded.code += codeOf(source, section);
      else namesakes.push({ path: source.path, name: section.name, code: codeOf(source, section) });
    }
  }
  return byName;
}

/** A name leads to each function of that name, the more so the closer its file is to the starts. */
function callsOf(caller: Callable, byName: Map<string, Callable[]>, files: Map<string, number>) {
  const uses = new Map<string, number>();
  for (const [, name = '', call] of caller.code.matchAll(/([\p{L}_$][\p{L}\d_$]*)( ?\()?/gu))
    uses.set(name, Math.max(uses.get(name) ?? 0, call || /^[A-Z_\d]+$/.test(name) ? 1 : 0.2));

  const links = new Map<Callable, number>();
  for (const [name, strength] of uses) {
    const targets = (byName.get(name) ?? []).filter((target) => target !== caller);
    const pull = ({ path }: Callable) => (files.get(path) ?? 0) * (path === caller.path ? 4 : 1);
    const total = targets.reduce((sum, target) => sum + pull(target), 0);
    for (const target of targets) if (pull(target) > 0) links.set(target, (strength * pull(target)) / total);
  }
  return links;
}

export async function followReferences(
  repository: Repository,
  { starts: asked, words, rev }: ParsedArguments<'follow_references'>,
): Promise<ToolResult<'follow_references'>> {
  const starts = asked.map((start) => ({ ...start, path: repository.policy.file(start.path) }));
  const ids = new Map(
    (await repository.files(await repository.resolve(rev))).map(({ path, id }) => [path, id]),
  );
  const fileLinks = new FileLinks(ids.keys());
  const sources = new Map<string, Promise<Source>>();
  async function read(path: string): Promise<Source> {
    const id = ids.get(path);
    const text = (id && (await repository.source(id))) || '';
    const lines = text.split('\n').map((line) => (isComment(line) ? '' : line));
    return { path, lines, sections: sectionsOf(lines) };
  }
  function load(path: string): Promise<Source> {
    const source = sources.get(path) ?? read(path);
    sources.set(path, source);
    return source;
  }

  const places = await Promise.all(
    starts.map(async (start) => ({ ...start, ...sectionAt(await load(start.path), start) })),
  );
  const startFiles = new Map<string, number>();
  for (const { path, weight } of starts) add(startFiles, path, weight);
  const files = await spread(startFiles, FILES_A_STEP, async (path) => {
    const source = await load(path);
    const links = new Map(
      [...fileLinks.of(path, source.lines.join('\n'))].map(([to, count]) => [to, Math.sqrt(count)]),
    );
    const focus = places.flatMap(({ section, ...place }) =>
      section && place.path === path ? codeOf(source, section) : [],
    );
    for (const [to, count] of fileLinks.of(path, focus.join('\n'))) add(links, to, 5 * Math.sqrt(count));
    return links;
  });

  const byName = callablesByName(await Promise.all([...sources.keys()].sort().map(load)));
  const startFunctions = new Map<Callable, number>();
  const callables = [...byName.values()].flat();
  // With no function to go by, any in the file may be the one: the more so if no start has one.
  const unsure = places.some(({ section }) => section) ? 0.02 : 0.5;
  for (const { path, section, weight } of places) {
    const meant = callables.filter((each) => each.path === path && (!section || each.name === section.name));
    for (const callable of meant)
      add(startFunctions, callable, (section ? weight : weight * unsure) / meant.length);
  }
  const finder = new WordFinder(words);
  for (const [name, namesakes] of byName) {
    const matched = new Set<number>();
    finder.scan(name, (_, start, end) => {
      for (let at = start; at < end; at++) matched.add(at);
    });
    const likeness = (matched.size / name.length) ** 2 * Math.min(1, matched.size / 8);
    if (likeness === 0) continue;
    for (const callable of namesakes)
      add(startFunctions, callable, 0.5 * likeness * (files.get(callable.path) ?? 0));
  }
  const functions = await spread(startFunctions, FUNCTIONS_A_STEP, (caller) =>
    callsOf(caller, byName, files),
  );

  const rounded = (weight: number) => Number(weight.toPrecision(3));
  return {
    starts: places.map(({ section, exact }) => ({ name: section?.name, exact })),
    files: heaviest(files, REPORTED.files).map(([path, weight]) => ({ path, weight: rounded(weight) })),
    functions: heaviest(functions, REPORTED.functions).map(([{ path, name }, weight]) => ({
      path,
      name,
      weight: rounded(weight),
    })),
  };
}
