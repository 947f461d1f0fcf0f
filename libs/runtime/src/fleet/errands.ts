import { TenureError } from "@tenure/contracts";

const MAX_REMEMBERED_PROBLEMS = 1000;

/** What a worker has going on in the background, each under a name and never twice at once. */
export class Errands {
  private readonly underWay = new Set<string>();
  private readonly lastProblems = new Map<string, string>();

  constructor(private readonly report: (message: string) => void) {}

  get count(): number {
    return this.underWay.size;
  }

  /** A failure is reported once, however often the same errand repeats it. Anything but a `TenureError` is a fault. */
  start(name: string, work: () => Promise<unknown>): void {
    if (this.underWay.has(name)) return;
    this.underWay.add(name);
    work()
      .then(
        () => void this.lastProblems.delete(name),
        (error) => this.failed(name, error),
      )
      .finally(() => this.underWay.delete(name));
  }

  private failed(name: string, error: unknown): void {
    if (!(error instanceof TenureError)) throw error;
    if (this.lastProblems.get(name) !== error.message) this.report(error.message);
    if (this.lastProblems.size >= MAX_REMEMBERED_PROBLEMS) this.lastProblems.clear();
    this.lastProblems.set(name, error.message);
  }
}
