import { hash } from 'node:crypto';
import type { FORMAT } from '../../store/format/label.ts';
import type { Marks, Position, Stream } from '../../store/format/streams.ts';
import { MerkleTree } from './merkle.ts';
import type { Signer, Verifier } from './signing.ts';

const NO_TRACE = '-';

/** The signed permission to purge the beginning of the journal. Each later seal repeats it. */
export interface Expiry {
  /** What expired was written before this time. */
  before: string;
  through: Marks & { seals: number };
}

export interface SealHead {
  format: typeof FORMAT;
  /** Also its sequence in the seals' stream. */
  number: number;
  time: string;
  /** By the store's steady clock. The first release did not write it. */
  steady?: number;
  /** The mark of the store's latest restore, or 0. The first release did not write it. */
  restored?: number;
  key: string;
  /** The hash of the seal before it. */
  previous: string;
  /** It covers the positions above `after`, up to `through`. One of them that has no entry is a gap. */
  after: Marks;
  through: Marks;
  /** Of the Merkle tree over its entries. */
  root: string;
  expiry?: Expiry;
}

export interface SealEntry extends Position {
  /** Missing when no hub wrote the message. */
  trace: string | undefined;
  digest: string;
}

/** A seal whose signature holds. */
export interface Seal extends SealHead {
  hash: string;
  /** Its head and its signature, a line each: all that a copy or a bundle needs. */
  signed: string;
}

export interface FullSeal extends Seal {
  lines: string[];
  tree: MerkleTree;
}

export const steadyOf = ({ steady, time }: SealHead): number => steady ?? Date.parse(time);

export const lineOf = ({ stream, sequence, trace = NO_TRACE, digest }: SealEntry): string =>
  `${stream} ${sequence} ${trace} ${digest}`;

export function entryOf(line: string): SealEntry {
  const [stream, sequence, trace, digest = ''] = line.split(' ');
  return {
    stream: stream as Stream,
    sequence: Number(sequence),
    trace: trace === NO_TRACE ? undefined : trace,
    digest,
  };
}

/** The seal as it is stored: its head, its signature, then a line for each entry. */
export function writeSeal(
  facts: Omit<SealHead, 'key' | 'root'>,
  entries: SealEntry[],
  signer: Signer,
): string {
  const lines = entries.map(lineOf);
  const head = JSON.stringify({ ...facts, key: signer.id, root: new MerkleTree(lines).root });
  return [head, signer.sign('seal', head), ...lines].join('\n');
}

/** Gives nothing unless this key signed the head. It does not look at the entries. */
export function readSeal(text: string, key: Verifier): Seal | undefined {
  const [head = '', signature = ''] = text.split(/\r?\n/, 2);
  if (!key.accepts('seal', head, signature)) return undefined;
  return { ...JSON.parse(head), hash: hash('sha256', head, 'base64url'), signed: `${head}\n${signature}` };
}

/** Gives nothing unless the entries, too, are those that were signed. */
export function readFullSeal(text: string, key: Verifier): FullSeal | undefined {
  const seal = readSeal(text, key);
  const lines = text.split('\n').slice(2);
  const tree = new MerkleTree(lines);
  return seal?.root === tree.root ? { ...seal, lines, tree } : undefined;
}
