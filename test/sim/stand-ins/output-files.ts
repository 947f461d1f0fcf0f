// Takes the place of the runtime's output/files.ts in a simulation, which has no disk.

export const outputFiles = () => ({
  open: () => ({ onChunk() {}, close: async () => {} }),
  read: () => undefined,
  remove() {},
});
