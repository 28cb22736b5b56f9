/** Runs a job while the user works, and never twice at once. With no sign of work it holds no timer. */
export class WhileActive {
  #lastStart = -Infinity;
  #isRunning = false;
  /** The shortest gap that a sign since the last start has asked for. */
  #gapMs: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly job: () => Promise<void>) {}

  /** The job runs once more, no sooner than `gapMs` after it last began. */
  notice(gapMs: number): void {
    if (this.#gapMs !== undefined && this.#gapMs <= gapMs) return;
    this.#gapMs = gapMs;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#isRunning || this.#gapMs === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.#run(),
      Math.max(0, this.#lastStart + this.#gapMs - performance.now()),
    );
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    this.#gapMs = undefined;
    this.#lastStart = performance.now();
    try {
      await this.job();
    } finally {
      this.#isRunning = false;
      this.#schedule();
    }
  }
}
