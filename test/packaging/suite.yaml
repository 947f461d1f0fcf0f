name: installed
evals:
  - name: sums
    samples:
      - { question: "1 + 1", expected: "2", answer: "It is 2." }
      - { question: "2 + 3", expected: "5", answer: "It is 5." }
    prompt: "{{question}}"
    scorers: [{ type: number }]
targets:
  - { name: earlier, recorded: { field: answer } }
