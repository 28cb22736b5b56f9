/** The language server's process. It starts with no login, whatever its environment or folder holds. */
import { serveEditor } from '../server/server.ts';

serveEditor();
