#!/bin/sh
# Stands for an upload to a model registry. Its output is what the compensation has to remove.
set -eu
release="registry/$TENURE_TASK.json"
mkdir -p registry
cp "$1" "$release"
echo "$release" > "$TENURE_OUTPUT"
echo "published $1"
