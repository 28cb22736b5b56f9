import type { Server } from 'node:http';
import type { Socket } from 'node:net';

const GRACE_MS = 5000;

/**
 * Gives what to call when the server is closing. Left alone, it would wait for as long as a browser keeps
 * a connection that was busy at that moment, or a client does not read its answer.
 */
export function drainer(server: Server): () => void {
  // `closeAllConnections` misses those that have not finished their TLS handshake.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  function closeAll() {
    for (const socket of sockets) socket.destroy();
  }

  return () => {
    const sweep = setInterval(() => server.closeIdleConnections(), 50).unref();
    const deadline = setTimeout(closeAll, GRACE_MS).unref();
    server.once('close', () => {
      clearInterval(sweep);
      clearTimeout(deadline);
    });
  };
}
