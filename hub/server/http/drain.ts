import type { Server } from 'node:http';

const GRACE_MS = 5000;

/**
 * For a server that is closing. Left alone, it would wait for as long as a browser keeps a connection
 * that was busy at that moment, or a client does not read its answer.
 */
export function drain(server: Server): void {
  const sweep = setInterval(() => server.closeIdleConnections(), 50).unref();
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS).unref();
  server.once('close', () => {
    clearInterval(sweep);
    clearTimeout(deadline);
  });
}
