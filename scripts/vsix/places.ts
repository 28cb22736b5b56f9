import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const EXTENSION = join(ROOT, 'editor/vscode');
