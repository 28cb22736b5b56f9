import {
  type CancellationToken,
  type Disposable,
  type TextDocumentContentChangeEvent,
  type TextEditor,
  window,
  workspace,
} from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Latitude } from '../../../schemas/editor.ts';
import { AwaitProposal, type Proposal, type Question, Suggest } from '../../assist-protocol.ts';
import { AskForFix, type BranchStatus } from '../../protocol.ts';
import type { Wishes } from '../panel/messages.ts';

/** Something to ask of the hub, perhaps several times with other wishes. */
export interface Job extends Disposable {
  heading: string;
  /** Shown while the hub works. */
  waiting: string;
  /** The first ones. The user can change those that are set. */
  wishes: Wishes;
  ask(wishes: Wishes, token: CancellationToken): Promise<Proposal>;
}

const KINDS = {
  generate: { verb: 'Generate code in', task: 'generate_code' },
  test: { verb: 'Generate a test for', task: 'generate_test' },
  optimize: { verb: 'Optimize', task: 'optimize_code', latitude: 'optimize' },
  rewrite: { verb: 'Rewrite', task: 'optimize_code', latitude: 'tidy' },
} satisfies Record<string, { verb: string; task: Question['task']; latitude?: Latitude }>;
type Kind = keyof typeof KINDS;

type Lines = NonNullable<Question['selection']>;

/** Nothing stands for the whole file. */
function linesFor(kind: Kind, { document, selection }: TextEditor): Lines | undefined {
  const { start, isEmpty } = selection;
  if (kind === 'rewrite' || (isEmpty && kind !== 'generate')) return undefined;
  // A suggestion ends with its last line of code, so blank lines after that would be lost.
  const code = document.getText(selection).trimEnd();
  const last = document.positionAt(document.offsetAt(start) + code.length);
  return { start_line: start.line + 1, end_line: last.line + 1 };
}

/** Where lines are after an edit. They take in whatever replaced a part of them. */
function follow({ start_line, end_line }: Lines, { range, text }: TextDocumentContentChangeEvent): Lines {
  const [first, last] = [range.start.line + 1, range.end.line + 1];
  const growth = text.split('\n').length - 1 - (last - first);
  if (first > end_line) return { start_line, end_line };
  const isAbove = last < start_line || (last === start_line && range.end.character === 0);
  return {
    start_line: isAbove ? start_line + growth : Math.min(start_line, first),
    end_line: Math.max(end_line, last) + growth,
  };
}

function nameOf(lines: Lines | undefined): string {
  if (!lines) return '';
  const { start_line, end_line } = lines;
  return start_line === end_line ? `, line ${start_line}` : `, lines ${start_line}–${end_line}`;
}

const askForInstruction = () =>
  window.showInputBox({
    title: 'Generate Code',
    placeHolder: 'What should the code do?',
    prompt:
      "Leave it empty to go by the code around the cursor. This file is sent to your hub and the hub's model.",
  });

/** A job on the file in front. It gives nothing if the user backs out. */
export async function codeJob(client: LanguageClient, kind: Kind): Promise<Job | undefined> {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') return undefined;
  const instruction = kind === 'generate' ? await askForInstruction() : '';
  if (instruction === undefined) return undefined;

  const { uri } = editor.document;
  const { verb, task, ...wishes } = KINDS[kind];
  let selection = linesFor(kind, editor);
  const following = workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (selection && document.uri.toString() === uri.toString())
      selection = contentChanges.reduce(follow, selection);
  });
  return {
    heading: `${verb} ${workspace.asRelativePath(uri)}${nameOf(selection)}`,
    waiting: "The hub's model is writing…",
    wishes: { ...wishes, instruction },
    async ask({ instruction, latitude }, token) {
      const content = (await workspace.openTextDocument(uri)).getText();
      const question = { uri: uri.toString(), content, task, selection, latitude };
      return client.sendRequest(Suggest, { ...question, instruction: instruction || undefined }, token);
    },
    dispose: () => following.dispose(),
  };
}

export function fixJob(client: LanguageClient, status: BranchStatus | undefined): Job | undefined {
  if (!status?.build?.can_fix) return undefined;
  const { root, branch, build } = status;
  return {
    heading: `Fix the build of ${branch}`,
    waiting: 'The hub is running the tests and trying patches. It goes on if you close this.',
    wishes: {},
    async ask(_, token) {
      const { trace_id } = await client.sendRequest(AskForFix, { trace_id: build.trace_id });
      return client.sendRequest(AwaitProposal, { trace_id, root }, token);
    },
    dispose() {},
  };
}
