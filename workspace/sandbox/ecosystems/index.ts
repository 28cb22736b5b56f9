import type { Ecosystem } from './ecosystem.ts';
import { go } from './go.ts';
import { maven } from './maven.ts';
import { npm } from './npm.ts';
import { pip } from './pip.ts';

export const ECOSYSTEMS: Ecosystem[] = [npm, maven, pip, go];
