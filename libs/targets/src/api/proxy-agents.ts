// Loaded on demand through this file: once bundled, `import()` of a CommonJS package has no named exports.
export { HttpProxyAgent } from "http-proxy-agent";
export { HttpsProxyAgent } from "https-proxy-agent";
