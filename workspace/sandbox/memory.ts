import { readdir, readFile } from 'node:fs/promises';

const field = (status: string, name: string) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);

/** The megabytes that a process and all of its descendants hold. The kernel's own limit is for each process alone. */
export async function memoryOfFamily(root: number): Promise<number> {
  const processes = [];
  for (const name of (await readdir('/proc')).filter((entry) => /^\d+$/.test(entry))) {
    const status = await readFile(`/proc/${name}/status`, 'utf8').catch(() => '');
    const kilobytes = field(status, 'RssAnon') + field(status, 'RssShmem');
    processes.push({ id: Number(name), parent: field(status, 'PPid'), kilobytes });
  }

  const family = new Set(processes.filter(({ id }) => id === root));
  for (const { id } of family) for (const each of processes) if (each.parent === id) family.add(each);
  return [...family].reduce((sum, { kilobytes }) => sum + kilobytes, 0) / 1024;
}
