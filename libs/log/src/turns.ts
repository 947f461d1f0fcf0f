/** Runs the jobs that share a key one at a time, in the order asked. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  take<A>(key: string, job: () => Promise<A>): Promise<A> {
    const result = (this.last.get(key) ?? Promise.resolve()).then(job);
    const forget = (): void => {
      if (this.last.get(key) === done) this.last.delete(key);
    };
    const done = result.then(forget, forget);
    this.last.set(key, done);
    return result;
  }
}
