import { EventEmitter } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection, Diagnostic, TextDocuments } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf } from '../../schemas/errors.ts';
import { decodeLossy } from '../../text/decode.ts';
import { Lines } from './lines.ts';
import { plainUri, uriOf } from './paths.ts';
import type { Place, Workspace } from './workspace.ts';

interface Parts {
  connection: Connection;
  documents: TextDocuments<TextDocument>;
  workspace: Workspace;
}

/** A file's text at one moment. One that is not open is as it lies on disk, and a new buffer has no place. */
export interface Snapshot {
  lines: Lines;
  place: Place | undefined;
  isOpen: boolean;
}

export type Source = (snapshot: Snapshot) => Promise<Diagnostic[]>;

/** Half-typed code is not worth a verdict. */
const TYPING_PAUSE_MS = 150;

/** Each notification replaces all of a file's diagnostics, so every source is asked about the same text. */
export class Publisher extends EventEmitter<{ saved: [uri: string] }> {
  readonly #sources: Source[] = [];
  /** By plain URI. Only the latest turn may publish. */
  readonly #turns = new Map<string, symbol>();
  readonly #pauses = new Map<string, NodeJS.Timeout>();

  constructor(private readonly parts: Parts) {
    super();
    const { documents } = parts;
    documents.onDidChangeContent(({ document: { uri } }) => this.#changed(uri));
    // Whatever else a save starts comes second, so that the user does not wait for it.
    documents.onDidSave(({ document: { uri } }) => this.publish(uri).then(() => this.emit('saved', uri)));
    documents.onDidClose(({ document }) => void this.#closed(document.uri));
  }

  add(source: Source): void {
    this.#sources.push(source);
  }

  /** Nothing unless the document is open. */
  async snapshotOf(uri: string): Promise<Snapshot | undefined> {
    const open = this.parts.documents.get(uri);
    if (!open) return undefined;
    const copy = TextDocument.create(uri, open.languageId, open.version, open.getText());
    return { lines: new Lines(copy), place: await this.parts.workspace.placeOf(uri), isOpen: true };
  }

  /** For an open document. */
  async publish(uri: string): Promise<void> {
    clearTimeout(this.#pauses.get(uri));
    if (this.parts.documents.get(uri)) await this.#send(uri, () => this.snapshotOf(uri));
  }

  /** For any file, open or not. */
  publishAt(place: Place): Promise<void> {
    const uri = uriOf(place.root, place.path);
    const open =
      this.parts.workspace.documentsIn(place.root).find(({ path }) => path === place.path)?.uri ??
      this.parts.documents.keys().find((each) => plainUri(each) === uri);
    return open ? this.publish(open) : this.#sendFromDisk(uri, place);
  }

  /** The first change is the opening, which does not wait. */
  #changed(uri: string): void {
    const isOpening = !this.#pauses.has(uri);
    clearTimeout(this.#pauses.get(uri));
    this.#turns.delete(plainUri(uri));
    this.#pauses.set(
      uri,
      setTimeout(() => this.publish(uri), TYPING_PAUSE_MS),
    );
    if (isOpening) void this.publish(uri);
  }

  async #closed(uri: string): Promise<void> {
    const { workspace } = this.parts;
    clearTimeout(this.#pauses.get(uri));
    this.#pauses.delete(uri);
    const place = workspace.placeOf(uri);
    await Promise.all([workspace.forget(uri), this.#sendFromDisk(uri, place)]);
  }

  #sendFromDisk(uri: string, where: Place | Promise<Place | undefined>): Promise<void> {
    return this.#send(uri, async () => {
      const place = await where;
      const text = place && (await readFile(join(place.root, place.path)).then(decodeLossy, () => ''));
      // An editor does not show a byte order mark, nor count it.
      return { lines: new Lines(TextDocument.create(uri, '', 0, text ?? '')), place, isOpen: false };
    });
  }

  async #send(uri: string, take: () => Promise<Snapshot | undefined>): Promise<void> {
    const { connection } = this.parts;
    const log = (error: unknown) => connection.console.error(`Cannot check ${uri}: ${messageOf(error)}`);
    const [key, turn] = [plainUri(uri), Symbol()];
    this.#turns.set(key, turn);
    const snapshot = await take().catch(log);
    if (!snapshot || this.#turns.get(key) !== turn) return;
    const found = await Promise.all(this.#sources.map((source) => source(snapshot).catch(log)));
    if (this.#turns.get(key) !== turn) return;
    this.#turns.delete(key);
    await connection.sendDiagnostics({
      uri,
      version: snapshot.isOpen ? snapshot.lines.document.version : undefined,
      diagnostics: found.flatMap((each) => each ?? []),
    });
  }
}
