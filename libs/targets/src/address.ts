import { TenureError } from "@tenure/contracts";
import { type ApiTarget, fillText, type TargetSpec } from "@tenure/evals/suite";

export function baseUrlOf({ name, baseUrl }: ApiTarget, port?: number): URL {
  const url = URL.parse(fillText(baseUrl, (placeholder) => (placeholder === "port" ? port : undefined)));
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new TenureError("input", `The baseUrl of ${name} is not a URL. Write it like http://localhost:8000/v1.`);
}

/**
 * The concurrency bucket of a target: its `provider`, or else its server's host and port. A `serve` target has a
 * server to itself, and so a bucket. Commands, modules and recordings that name no provider give undefined.
 */
export function providerOf(spec: TargetSpec): string | undefined {
  if (spec.provider !== undefined || spec.kind !== "api") return spec.provider;
  return spec.serve === undefined ? baseUrlOf(spec).host : spec.name;
}
