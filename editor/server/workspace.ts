import { basename, dirname, relative, sep } from 'node:path';
import { URI } from 'vscode-uri';
import { gitText } from './git.ts';

/** Where a document lies. */
export interface Place {
  /** The folder of its repository. */
  root: string;
  /** From there, with forward slashes. */
  path: string;
}

export class Workspace {
  /** The hub's name for each root that it knows. */
  readonly projects = new Map<string, string>();

  /** Gives nothing for a document that is no file. */
  async placeOf(uri: string): Promise<Place | undefined> {
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme !== 'file') return undefined;
    const root = await gitText(dirname(fsPath), 'rev-parse', '--show-toplevel');
    if (!root) return { root: dirname(fsPath), path: basename(fsPath) };
    return { root, path: relative(root, fsPath).replaceAll(sep, '/') };
  }
}
