import { z } from 'zod';
import { Name } from '../names.ts';
import { oneOrMany, Secret } from './values.ts';

const Globs = oneOrMany(z.string().min(1));

function isEncoding(label: string): boolean {
  try {
    // UTF-16 is known by its byte order mark.
    return !new TextDecoder(label).encoding.startsWith('utf-16');
  } catch {
    return false;
  }
}

export const Encoding = z
  .string()
  .refine(isEncoding, 'name an encoding such as utf-8, gbk, shift_jis or windows-1252');

export const RepositorySettings = z.strictObject({
  url: z.string().min(1).describe('A clone URL, or a path'),
  forge: Name.optional().describe('The connection that hosts it'),
  name: z.string().optional().describe('Its name on the forge, such as acme/shop'),
  user: z.string().optional().describe('Goes with `token`'),
  token: Secret.optional().describe("For cloning over HTTP, instead of the forge's"),
  sshKeyFile: z.string().optional().describe('For cloning over SSH'),
  caFile: z.string().optional().describe('A private certificate authority, for cloning over HTTPS'),
  allow: Globs.optional().describe('Agents see only the files that match one of these globs'),
  deny: Globs.optional().describe('Files to hide, besides .env files and keys'),
  encoding: Encoding.optional().describe('Of its source files; UTF-8 unless set'),
});
export type RepositorySettings = z.infer<typeof RepositorySettings>;
