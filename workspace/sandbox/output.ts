import { stripVTControlCharacters } from 'node:util';

const HEAD_BYTES = 16 * 2 ** 10;
const TAIL_BYTES = 48 * 2 ** 10;

/** The beginning and the end of what a command prints. */
export class Output {
  bytes = 0;
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    const room = HEAD_BYTES - this.#head.length;
    this.bytes += chunk.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room)]).subarray(-TAIL_BYTES);
  }

  /** It is cut between lines, since half of a secret would not be recognised and masked. */
  get text(): string {
    const [head, tail] = [this.#head, this.#tail];
    const parts =
      this.bytes <= HEAD_BYTES + TAIL_BYTES
        ? [head, tail]
        : [
            head.subarray(0, head.lastIndexOf('\n') + 1),
            Buffer.from('[…]\n'),
            tail.subarray(tail.indexOf('\n') + 1 || tail.length),
          ];
    return stripVTControlCharacters(Buffer.concat(parts).toString());
  }
}
