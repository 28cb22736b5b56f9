/** What `run_command` answers when tests of one class end like this. */
export function runWith(results: Record<string, string>) {
  const named = (outcome: string) => Object.keys(results).filter((name) => results[name] === outcome);
  const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map(named);
  return {
    exit_code: Number(failed.length > 0),
    output: '',
    tests: {
      total: Object.keys(results).length,
      failed: failed.length,
      skipped: skipped.length,
      failures: failed.map((name) => ({ class_name: 'shop', name })),
      flaky: [],
      outcomes: [{ class_name: 'shop', passed, failed, skipped }],
    },
  };
}

/** A scripted `run_command`, which honours `times`. */
export const repeating = (runOnce: (args: any) => object) => (args: any) => {
  const [first, ...repeats] = Array.from({ length: args.times }, () => runOnce(args));
  return { ...first, repeats };
};
