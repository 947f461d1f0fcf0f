import fc from "fast-check";

// Property tests are repeatable. Set TENURE_TEST_SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.TENURE_TEST_SEED ?? 1) });
