name: finetune
steps:
  - name: prepare
    run: [node, prepare.mjs]
    kind: idempotent

  - name: train
    run: node train.mjs 0.5
    needs: { gpus: 2 }
    timeLimit: 2h
    retries: 2

  - name: evaluate
    eval: suite.yaml

  - name: publish
    run: ./publish.sh "$TENURE_OUTPUT_TRAIN"
    kind: side-effecting
    compensate: rm -v "$TENURE_OUTPUT_PUBLISH"
