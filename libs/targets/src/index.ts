export { baseUrlOf, providerOf } from "./address.ts";
export { missingKey } from "./api/credentials.ts";
export { loadFunction, type OwnFunction } from "./load.ts";
export { openTarget, type TargetContext } from "./open.ts";
export { loadScorers } from "./scorers.ts";
export { type Environment, type Redactor, redactor } from "./secrets.ts";
export { freePort, probeReady, type Readiness } from "./serving.ts";
export type { StudyResponse, StudyResult } from "./study/results.ts";
export { openStudy, type Study, type StudyOptions } from "./study/study.ts";
