import { Refused } from '../../../schemas/errors.ts';
import type { ToolScope } from '../../../schemas/ports/tools.ts';
import type { TestCase } from '../../../schemas/test-report.ts';
import { tools } from '../../../schemas/tools/index.ts';
import { ownersIn } from '../../../text/codeowners.ts';
import type { Toolbox } from '../runs/tools/toolbox.ts';

const wordsOf = (path: string) =>
  path
    .toLowerCase()
    .split(/[/\\.$: ]+/)
    .filter(Boolean);

/** The file that a test's report or class names: of several, the one whose path has most in common with that name. */
function fileOf({ file, class_name }: TestCase, paths: string[]): string | undefined {
  const named = new Set(wordsOf(file ?? class_name));
  const ranked = paths
    .map((path) => ({ path, shared: new Set(wordsOf(path).filter((word) => named.has(word))).size }))
    .sort((a, b) => b.shared - a.shared);
  return ranked[0]?.shared === ranked[1]?.shared ? undefined : ranked[0]?.path;
}

/** Nobody, if the repository cannot say. */
export async function ownersOfTest(toolbox: Toolbox, test: TestCase, scope: ToolScope): Promise<string[]> {
  const named = (test.file ?? test.class_name).split(/[/\\]/).at(-1) ?? '';
  const names = [named.replace(/\.\w+$/, ''), ...wordsOf(named)].filter((name) => name && name.length < 256);
  try {
    const codeowners = tools.code_owners.output.parse(await toolbox.call('code_owners', {}, scope));
    if (!codeowners.text) return [];
    const found = await toolbox.call('list_dir', { rev: 'HEAD', recursive: true, names }, scope);
    const file = fileOf(test, tools.list_dir.output.parse(found).paths);
    return file ? ownersIn(codeowners, [file]) : [];
  } catch (error) {
    if (error instanceof Refused) return [];
    throw error;
  }
}
