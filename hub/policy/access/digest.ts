import { createHash, randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(32).toString('hex');

/** Secrets here are 256 random bits, so a quick hash is as safe as a slow one. */
export const digest = (text: string): string => createHash('sha256').update(text).digest('hex');
