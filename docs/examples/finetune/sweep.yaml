name: sweep
steps:
  - name: train
    forEach: [0.05, 0.5, 5]
    run: node train.mjs "$TENURE_ITEM"
    needs: { gpus: 2 }
    join: { atLeast: 2 }

  - name: list
    run: echo "$TENURE_OUTPUT_TRAIN"
