import { crc32, deflateRawSync } from 'node:zlib';

export function zip(files: Record<string, string | Buffer>) {
  const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
  const [entries, directory]: Buffer[][] = [[], []];
  for (const [name, content] of Object.entries(files)) {
    const packed = deflateRawSync(content);
    const header = Buffer.concat([
      Buffer.from([20, 0, 0, 0, 8, 0]),
      words(0, crc32(content), packed.length, Buffer.byteLength(content), name.length),
    ]);
    const offset = words(Buffer.concat(entries).length);
    directory.push(Buffer.from('PK\x01\x02\x14\0'), header, Buffer.alloc(10), offset, Buffer.from(name));
    entries.push(Buffer.from('PK\x03\x04'), header, Buffer.from(name), packed);
  }
  const sizes = [directory, entries].map((parts) => Buffer.concat(parts).length);
  const end = words(0x06054b50, 0, Object.keys(files).length * 0x10001, ...sizes);
  return Buffer.concat([...entries, ...directory, end, Buffer.alloc(2)]);
}
