name: temperatures
evals:
  - name: held-out
    dataset: { path: data/test.jsonl, expected: fahrenheit }
    prompt: "{{celsius}}"
    scorers: [number]
targets:
  - name: candidate
    api: openai
    model: candidate
    serve:
      needs: { gpus: 1 }
      command: node serve.mjs "$TENURE_OUTPUT_TRAIN" {{port}}
threshold: 0.9
