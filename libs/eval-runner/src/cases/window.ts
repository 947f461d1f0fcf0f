/** Lets a producer keep at most `size()` jobs going. After a job fails, the next call here rejects with its error. */
export class Window {
  private active = 0;
  private failure: { readonly error: unknown } | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly size: () => number) {}

  /** Resolves once there is room for another. */
  async add(job: Promise<void>): Promise<void> {
    this.active += 1;
    job.then(this.leave, (error) => {
      this.failure ??= { error };
      this.leave();
    });
    while (this.active >= this.size() && !this.failure) await this.change();
    if (this.failure) throw this.failure.error;
  }

  async drain(): Promise<void> {
    while (this.active > 0) await this.change();
    if (this.failure) throw this.failure.error;
  }

  private change(): Promise<void> {
    return new Promise((wake) => {
      this.wake = wake;
    });
  }

  private readonly leave = (): void => {
    this.active -= 1;
    this.wake?.();
  };
}

/** Like `Promise.all`, but it leaves nothing running behind a failure. */
export async function allOf(jobs: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(jobs);
  await Promise.all(jobs);
}
