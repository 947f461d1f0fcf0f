#!/bin/sh
# Stands in for a training job.
touch "$TENURE_HOME/started"
exec sleep 600
