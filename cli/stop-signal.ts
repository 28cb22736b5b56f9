export function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
}
