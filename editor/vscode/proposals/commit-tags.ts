import { Disposable, type Event, extensions, type Uri, workspace } from 'vscode';
import { openDocumentAt, type Plan } from './plan.ts';

type Changes = { uri: Uri }[];

/** What is used of the API of VS Code's Git extension. */
interface Repository {
  inputBox: { value: string };
  status(): Promise<void>;
  state: {
    HEAD?: { commit?: string };
    indexChanges: Changes;
    workingTreeChanges: Changes;
    untrackedChanges: Changes;
    onDidChange: Event<void>;
  };
}
interface Git {
  enabled: boolean;
  getAPI(version: 1): { getRepository(file: Uri): Repository | null };
}

async function repositoryOf(file: Uri): Promise<Repository | undefined> {
  const git = await extensions.getExtension<Git>('vscode.git')?.activate();
  return (git?.enabled && git.getAPI(1).getRepository(file)) || undefined;
}

/** Whether a commit could still bring what was applied to this file. */
function isUncommitted({ uri, basis }: Plan, { state }: Repository): boolean {
  const document = openDocumentAt(uri);
  const isIn = (changes: Changes) => changes.some((change) => change.uri.toString() === uri.toString());
  if (isIn(state.indexChanges)) return true;
  if (basis && document?.getText() === basis.text) return false;
  return document?.isDirty || isIn(state.workingTreeChanges) || isIn(state.untrackedChanges);
}

/**
 * Puts a suggestion's tag in Source Control's message box, for as long as it is true: an undo or a revert takes it out
 * again, and so does a commit made elsewhere. A tag that the user deletes is left out.
 */
export class CommitTags {
  readonly #followers = new Set<Disposable>();

  /** Returns whether the files are in a repository. */
  async offer(trace: string, plans: Plan[]): Promise<boolean> {
    const repository = plans[0] && (await repositoryOf(plans[0].uri));
    if (!repository) return false;
    const { inputBox, state } = repository;
    const tag = `[MCP:${trace}]`;
    const head = state.HEAD?.commit;

    let isOffered = false;
    function setOffered(isWanted: boolean) {
      if (isWanted === isOffered) return;
      isOffered = isWanted;
      const rest = inputBox.value.replace(tag, '').trimEnd();
      // The first line stays free for the subject.
      inputBox.value = isWanted ? `${rest}${/\n\[MCP:\w+\]$/.test(rest) ? '\n' : '\n\n'}${tag}` : rest;
    }
    setOffered(true);
    // Until then, git would not know of a new file.
    await repository.status();

    const reconsider = () => {
      setOffered(plans.some((plan) => isUncommitted(plan, repository)));
      if (isOffered || state.HEAD?.commit === head) return;
      follower.dispose();
      this.#followers.delete(follower);
    };
    const follower = Disposable.from(
      state.onDidChange(reconsider),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        // What has just been saved is not yet among git's changes.
        const isSave = contentChanges.length === 0 && !document.isDirty;
        if (!isSave && plans.some(({ uri }) => uri.toString() === document.uri.toString())) reconsider();
      }),
    );
    this.#followers.add(follower);
    reconsider();
    return true;
  }

  dispose(): void {
    Disposable.from(...this.#followers).dispose();
  }
}
