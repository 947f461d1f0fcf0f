# The targets are three small calculators, and not language models. Each has a habit, which the results show.
name: arithmetic

evals:
  - name: sums
    dataset: { path: sums.csv, expected: answer }
    system: Be {{style}}.
    prompt: What is {{sum}}?
    scorers:
      - { type: number }

targets:
  # Tenure claims units for these two, starts each one's server, and stops it when its cases are done.
  # The island has room for one at a time, so they take turns.
  - name: careful
    api: openai
    model: careful-calculator
    serve:
      needs: { units: 2, tags: [example] } # for a real model: { gpus: 2 }
      command: [node, calculator.js, "{{port}}", careful]
  - name: hasty
    api: openai
    model: hasty-calculator
    serve:
      needs: { units: 2, tags: [example] }
      command: [node, calculator.js, "{{port}}", hasty]

  # This one stands for a hosted API. It takes three calls at once, and Tenure has to find that out.
  # To run it yourself: node calculator.js 8417 rounding 3
  - name: hosted
    api: openai
    model: rounding-calculator
    baseUrl: http://127.0.0.1:8417/v1
    provider: example-api
    price: { input: 3, output: 15 }

axes:
  style: [terse, verbose]

threshold: 0.4
