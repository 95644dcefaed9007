#!/bin/sh
# Waits for Temporal, and creates Council's namespace unless it is there.
set -eu

for _ in $(seq 60); do
  temporal operator namespace describe --namespace "$TEMPORAL_NAMESPACE" > /dev/null 2>&1 && exit 0
  temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 72h || true
  sleep 1
done
echo "Temporal at $TEMPORAL_ADDRESS did not take the namespace $TEMPORAL_NAMESPACE." >&2
exit 1
