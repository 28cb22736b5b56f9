/// <reference lib="es2024.arraybuffer" />

/** Up to this size a body lies in ordinary memory, which is quicker to get. */
const SMALL = 2 ** 18;

/**
 * The bytes of a body so far, in one buffer, since tiny chunks cost far more than their bytes. A large one has pages of its
 * own, which `free` gives back at once. Left to the garbage collector and malloc, a flood's would take hundreds of megabytes.
 */
export class PartialBody {
  length = 0;
  #bytes: Uint8Array = Buffer.alloc(0);
  #pages: ArrayBuffer | undefined;

  constructor(private readonly mostBytes: number) {}

  add(chunk: Buffer): void {
    const length = this.length + chunk.length;
    if (this.#pages) this.#pages.resize(length);
    else if (length > this.#bytes.length) this.#growTo(length);
    this.#bytes.set(chunk, this.length);
    this.length = length;
  }

  whole(): Buffer {
    return Buffer.from(this.#bytes.subarray(0, this.length));
  }

  free(): void {
    this.#pages?.resize(0);
    this.#bytes = Buffer.alloc(0);
  }

  #growTo(length: number): void {
    if (length > SMALL) this.#pages = new ArrayBuffer(length, { maxByteLength: this.mostBytes });
    const larger = this.#pages ? new Uint8Array(this.#pages) : Buffer.allocUnsafe(length + this.length);
    larger.set(this.#bytes.subarray(0, this.length));
    this.#bytes = larger;
  }
}
