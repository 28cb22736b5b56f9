import type { Diagnostic, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { NO_RULES, RULES_HOME } from '../../../agents/analysis/review/index.ts';
import type { Finding } from '../../../schemas/report.ts';
import { type Lines, SEVERITIES } from '../lines.ts';
import type { Publisher, Snapshot } from '../publisher.ts';
import type { Tree } from '../tree.ts';
import type { Workspace } from '../workspace.ts';
import { findingsOf } from './findings.ts';
import { TreeReview } from './tree-review.ts';

interface Parts {
  documents: TextDocuments<TextDocument>;
  workspace: Workspace;
  publisher: Publisher;
}

/** Rules go by a file's name, which a new buffer lacks. Other languages' ids are their extensions. */
const EXTENSIONS: Record<string, string> = {
  javascript: 'js',
  javascriptreact: 'jsx',
  typescript: 'ts',
  typescriptreact: 'tsx',
  python: 'py',
  ruby: 'rb',
  markdown: 'md',
};

/** What else has no place is a view, such as a diff's old side. */
const NEW_BUFFER = /^untitled:|^file:\/*$/;

export function pathOf({ place, lines: { document } }: Snapshot): string | undefined {
  const { uri, languageId } = document;
  return NEW_BUFFER.test(uri) ? `untitled.${EXTENSIONS[languageId] ?? languageId}` : place?.path;
}

export const diagnosticOf = (
  lines: Lines,
  { line = 1, end_line, severity, rule, message }: Finding,
): Diagnostic => ({
  range: lines.codeOf(line, end_line),
  severity: SEVERITIES[severity],
  source: 'signalbox',
  code: rule,
  message,
});

/** The review's findings in open documents, and what is wrong with the rules on the files that hold them. */
export class Review {
  /** By root. */
  readonly #trees = new Map<string, TreeReview>();

  constructor(private readonly parts: Parts) {
    parts.workspace.on('tree', (tree) => this.#follow(tree));
    parts.publisher.on('saved', (uri) => void this.#saved(uri));
    parts.publisher.add(async (snapshot) => {
      const found = [...(await this.findingsIn(snapshot)), ...(await this.#problemsIn(snapshot))];
      return found.map((finding) => diagnosticOf(snapshot.lines, finding));
    });
  }

  async findingsIn(snapshot: Snapshot): Promise<Finding[]> {
    const { place, isOpen, lines } = snapshot;
    const path = pathOf(snapshot);
    if (!isOpen || !path) return [];
    const tree = this.#trees.get(place?.root ?? this.parts.workspace.firstRoot ?? '');
    if (tree && place) return tree.findingsIn(path, lines.text);
    return findingsOf(path, lines.text, undefined, (await tree?.rules) ?? NO_RULES);
  }

  async #problemsIn({ place }: Snapshot): Promise<Finding[]> {
    if (!place?.path.startsWith(RULES_HOME)) return [];
    return (await this.#trees.get(place.root)?.problems)?.filter(({ file }) => file === place.path) ?? [];
  }

  #follow(tree: Tree): void {
    const { documents, workspace, publisher } = this.parts;
    const { root } = tree;
    let troubled: string[] = [];
    const publish = async () => {
      const problems = (await this.#trees.get(root)?.problems) ?? [];
      const before = troubled;
      troubled = problems.flatMap(({ file }) => file ?? []);
      for (const path of new Set([...before, ...troubled])) void publisher.publishAt({ root, path });
    };
    const review = new TreeReview(tree, () => {
      void publish();
      const unnamed =
        root === workspace.firstRoot ? documents.keys().filter((uri) => NEW_BUFFER.test(uri)) : [];
      for (const uri of [...workspace.documentsIn(root).map(({ uri }) => uri), ...unnamed])
        void publisher.publish(uri);
    });
    this.#trees.set(root, review);
    tree.on('close', () => {
      this.#trees.delete(root);
      void publish();
    });
    void publish();
  }

  async #saved(uri: string): Promise<void> {
    // It may have been closed meanwhile.
    const place = this.parts.documents.get(uri) && (await this.parts.workspace.placeOf(uri));
    if (place) await this.#trees.get(place.root)?.saved(place.path);
  }
}
