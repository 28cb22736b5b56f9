import path, { type PlatformPath } from 'node:path';
import { URI } from 'vscode-uri';

/** Clients spell one file's URI in different ways, such as `file:///C:/a` and `file:///c%3A/a`. */
export const plainUri = (uri: string): string => URI.parse(uri).toString();

/** Nothing for what is no file. */
export function fileOf(uri: string): string | undefined {
  const { scheme, path, fsPath } = URI.parse(uri);
  // Neovim calls a buffer that has no name yet `file://`.
  return scheme === 'file' && path !== '/' ? fsPath : undefined;
}

export const uriOf = (...parts: string[]): string => URI.file(path.join(...parts)).toString();

/** With forward slashes. Nothing if the file lies outside the folder. */
export function pathWithin(folder: string, file: string, platform: PlatformPath = path): string | undefined {
  const relative = platform.relative(folder, file);
  const parts = relative.split(platform.sep);
  return parts[0] === '..' || platform.isAbsolute(relative) ? undefined : parts.join('/');
}
