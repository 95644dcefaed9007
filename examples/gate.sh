#!/usr/bin/env bash
# A gate for CI: it passes only if a vote accepts the change since the commit $1.
# It leaves the report in council.md, and the signed record in council.car.
set -euo pipefail
commit=$(git rev-parse HEAD)
git diff "$1...HEAD" > change.diff

status=0
council ask "Is this change safe to release?" --fact change.diff \
  --protocol vote --expect accept --max-cost 0.50 \
  --reference "$commit" --idempotency-key "gate-$commit" > council.md || status=$?

id=$(council list --reference "$commit" --limit 1 | cut -d ' ' -f 1)
if [[ -n $id ]]; then council export "$id" --output council.car; fi
exit $status
