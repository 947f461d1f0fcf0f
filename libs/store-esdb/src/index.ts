export { type EsdbOptions, openEsdbStore } from "./store.ts";
